sum = Fa { $amount }.
sum-about = Fa circa { $amount }.
sum-by-zero = Non si può dividere per zero.
sum-failed = Non riesco a calcolarlo: { $cause }.

unit-km = { $count ->
        [one] chilometro
       *[other] chilometri
    }
unit-m = { $count ->
        [one] metro
       *[other] metri
    }
unit-cm = { $count ->
        [one] centimetro
       *[other] centimetri
    }
unit-mm = { $count ->
        [one] millimetro
       *[other] millimetri
    }
unit-mile = { $count ->
        [one] miglio
       *[other] miglia
    }
unit-yard = { $count ->
        [one] iarda
       *[other] iarde
    }
unit-foot = { $count ->
        [one] piede
       *[other] piedi
    }
unit-inch = { $count ->
        [one] pollice
       *[other] pollici
    }
unit-kg = { $count ->
        [one] chilo
       *[other] chili
    }
unit-g = { $count ->
        [one] grammo
       *[other] grammi
    }
unit-lb = { $count ->
        [one] libbra
       *[other] libbre
    }
unit-oz = { $count ->
        [one] oncia
       *[other] once
    }
unit-stone = stone
unit-litre = { $count ->
        [one] litro
       *[other] litri
    }
unit-ml = { $count ->
        [one] millilitro
       *[other] millilitri
    }
unit-gallon = { $count ->
        [one] gallone americano
       *[other] galloni americani
    }
unit-pint = { $count ->
        [one] pinta americana
       *[other] pinte americane
    }
unit-cup = { $count ->
        [one] tazza
       *[other] tazze
    }
unit-floz = { $count ->
        [one] oncia liquida
       *[other] once liquide
    }
unit-tbsp = { $count ->
        [one] cucchiaio
       *[other] cucchiai
    }
unit-tsp = { $count ->
        [one] cucchiaino
       *[other] cucchiaini
    }
unit-celsius = { $count ->
        [one] grado Celsius
       *[other] gradi Celsius
    }
unit-fahrenheit = { $count ->
        [one] grado Fahrenheit
       *[other] gradi Fahrenheit
    }
unit-kelvin = kelvin
unit-kph = { $count ->
        [one] chilometro orario
       *[other] chilometri orari
    }
unit-mph = { $count ->
        [one] miglio orario
       *[other] miglia orarie
    }
unit-second = { $count ->
        [one] secondo
       *[other] secondi
    }
unit-minute = { $count ->
        [one] minuto
       *[other] minuti
    }
unit-hour = { $count ->
        [one] ora
       *[other] ore
    }
unit-day = { $count ->
        [one] giorno
       *[other] giorni
    }
unit-week = { $count ->
        [one] settimana
       *[other] settimane
    }
unit-month = { $count ->
        [one] mese
       *[other] mesi
    }
unit-year = { $count ->
        [one] anno
       *[other] anni
    }
unit-byte = byte
unit-kB = kilobyte
unit-MB = megabyte
unit-GB = gigabyte
unit-TB = terabyte
