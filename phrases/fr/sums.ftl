sum = Ça fait { $amount }.
sum-about = Ça fait environ { $amount }.
sum-by-zero = On ne peut pas diviser par zéro.
sum-failed = Je n'arrive pas à calculer ça : { $cause }.

unit-km = { $count ->
        [one] kilomètre
       *[other] kilomètres
    }
unit-m = { $count ->
        [one] mètre
       *[other] mètres
    }
unit-cm = { $count ->
        [one] centimètre
       *[other] centimètres
    }
unit-mm = { $count ->
        [one] millimètre
       *[other] millimètres
    }
unit-mile = { $count ->
        [one] mile
       *[other] miles
    }
unit-yard = { $count ->
        [one] yard
       *[other] yards
    }
unit-foot = { $count ->
        [one] pied
       *[other] pieds
    }
unit-inch = { $count ->
        [one] pouce
       *[other] pouces
    }
unit-kg = { $count ->
        [one] kilo
       *[other] kilos
    }
unit-g = { $count ->
        [one] gramme
       *[other] grammes
    }
unit-lb = { $count ->
        [one] livre
       *[other] livres
    }
unit-oz = { $count ->
        [one] once
       *[other] onces
    }
unit-stone = stones
unit-litre = { $count ->
        [one] litre
       *[other] litres
    }
unit-ml = { $count ->
        [one] millilitre
       *[other] millilitres
    }
unit-gallon = { $count ->
        [one] gallon américain
       *[other] gallons américains
    }
unit-pint = { $count ->
        [one] pinte américaine
       *[other] pintes américaines
    }
unit-cup = { $count ->
        [one] tasse
       *[other] tasses
    }
unit-floz = { $count ->
        [one] once liquide
       *[other] onces liquides
    }
unit-tbsp = { $count ->
        [one] cuillère à soupe
       *[other] cuillères à soupe
    }
unit-tsp = { $count ->
        [one] cuillère à café
       *[other] cuillères à café
    }
unit-celsius = { $count ->
        [one] degré Celsius
       *[other] degrés Celsius
    }
unit-fahrenheit = { $count ->
        [one] degré Fahrenheit
       *[other] degrés Fahrenheit
    }
unit-kelvin = kelvins
unit-kph = { $count ->
        [one] kilomètre par heure
       *[other] kilomètres par heure
    }
unit-mph = { $count ->
        [one] mile par heure
       *[other] miles par heure
    }
unit-second = { $count ->
        [one] seconde
       *[other] secondes
    }
unit-minute = { $count ->
        [one] minute
       *[other] minutes
    }
unit-hour = { $count ->
        [one] heure
       *[other] heures
    }
unit-day = { $count ->
        [one] jour
       *[other] jours
    }
unit-week = { $count ->
        [one] semaine
       *[other] semaines
    }
unit-month = mois
unit-year = { $count ->
        [one] an
       *[other] ans
    }
unit-byte = { $count ->
        [one] octet
       *[other] octets
    }
unit-kB = { $count ->
        [one] kilooctet
       *[other] kilooctets
    }
unit-MB = { $count ->
        [one] mégaoctet
       *[other] mégaoctets
    }
unit-GB = { $count ->
        [one] gigaoctet
       *[other] gigaoctets
    }
unit-TB = { $count ->
        [one] téraoctet
       *[other] téraoctets
    }
