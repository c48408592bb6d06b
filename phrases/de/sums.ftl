sum = Das ergibt { $amount }.
sum-about = Das ergibt ungefähr { $amount }.
sum-by-zero = Durch null kann man nicht teilen.
sum-failed = Das kann ich nicht ausrechnen: { $cause }.

unit-km = Kilometer
unit-m = Meter
unit-cm = Zentimeter
unit-mm = Millimeter
unit-mile = { $count ->
        [one] Meile
       *[other] Meilen
    }
unit-yard = Yard
unit-foot = Fuß
unit-inch = Zoll
unit-kg = Kilogramm
unit-g = Gramm
unit-lb = { $count ->
        [one] englisches Pfund
       *[other] englische Pfund
    }
unit-oz = { $count ->
        [one] Unze
       *[other] Unzen
    }
unit-stone = Stone
unit-litre = Liter
unit-ml = Milliliter
unit-gallon = { $count ->
        [one] US-Gallone
       *[other] US-Gallonen
    }
unit-pint = { $count ->
        [one] US-Pint
       *[other] US-Pints
    }
unit-cup = { $count ->
        [one] Cup
       *[other] Cups
    }
unit-floz = { $count ->
        [one] Flüssigunze
       *[other] Flüssigunzen
    }
unit-tbsp = Esslöffel
unit-tsp = Teelöffel
unit-celsius = Grad Celsius
unit-fahrenheit = Grad Fahrenheit
unit-kelvin = Kelvin
unit-kph = Kilometer pro Stunde
unit-mph = { $count ->
        [one] Meile pro Stunde
       *[other] Meilen pro Stunde
    }
unit-second = { $count ->
        [one] Sekunde
       *[other] Sekunden
    }
unit-minute = { $count ->
        [one] Minute
       *[other] Minuten
    }
unit-hour = { $count ->
        [one] Stunde
       *[other] Stunden
    }
unit-day = { $count ->
        [one] Tag
       *[other] Tage
    }
unit-week = { $count ->
        [one] Woche
       *[other] Wochen
    }
unit-month = { $count ->
        [one] Monat
       *[other] Monate
    }
unit-year = { $count ->
        [one] Jahr
       *[other] Jahre
    }
unit-byte = Byte
unit-kB = Kilobyte
unit-MB = Megabyte
unit-GB = Gigabyte
unit-TB = Terabyte
