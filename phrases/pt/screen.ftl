quiet-on = O modo não perturbar está ativado.
quiet-on-for-all = O modo não perturbar está ativado. Também esconde as minhas perguntas e os temporizadores.
quiet-off = O modo não perturbar está desativado.
quiet-unchanged = O sistema não alterou o modo não perturbar.

screenshot-saved = Guardei a captura em { $folder }.
screenshot-deleted = Apaguei a captura.
screenshot-changed = A captura foi alterada ou movida, por isso não mexi nela.
screenshot-refused = O sistema não fez a captura. Dá permissão quando ele pedir, ou nas configurações de privacidade.
