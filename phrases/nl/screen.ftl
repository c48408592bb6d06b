quiet-on = Niet storen staat aan.
quiet-on-for-all = Niet storen staat aan. Ook mijn eigen vragen en timers zie je nu niet.
quiet-off = Niet storen staat uit.
quiet-unchanged = De desktop heeft “Niet storen” niet omgeschakeld.

screenshot-saved = De screenshot staat in { $folder }.
screenshot-deleted = De screenshot is verwijderd.
screenshot-changed = De screenshot is gewijzigd of verplaatst, dus ik heb hem laten staan.
screenshot-refused = De desktop gaf geen screenshot. Sta het toe als hij erom vraagt, of in de privacy-instellingen.
