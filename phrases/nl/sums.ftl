sum = Dat is { $amount }.
sum-about = Dat is ongeveer { $amount }.
sum-by-zero = Delen door nul kan niet.
sum-failed = Dat kan ik niet uitrekenen: { $cause }.

unit-km = kilometer
unit-m = meter
unit-cm = centimeter
unit-mm = millimeter
unit-mile = mijl
unit-yard = yard
unit-foot = voet
unit-inch = inch
unit-kg = kilo
unit-g = gram
unit-lb = Engels pond
unit-oz = ounce
unit-stone = stone
unit-litre = liter
unit-ml = milliliter
unit-gallon = Amerikaanse gallon
unit-pint = Amerikaanse pint
unit-cup = { $count ->
        [one] cup
       *[other] cups
    }
unit-floz = fluid ounce
unit-tbsp = { $count ->
        [one] eetlepel
       *[other] eetlepels
    }
unit-tsp = { $count ->
        [one] theelepel
       *[other] theelepels
    }
unit-celsius = { $count ->
        [one] graad Celsius
       *[other] graden Celsius
    }
unit-fahrenheit = { $count ->
        [one] graad Fahrenheit
       *[other] graden Fahrenheit
    }
unit-kelvin = kelvin
unit-kph = kilometer per uur
unit-mph = mijl per uur
unit-second = { $count ->
        [one] seconde
       *[other] seconden
    }
unit-minute = { $count ->
        [one] minuut
       *[other] minuten
    }
unit-hour = uur
unit-day = { $count ->
        [one] dag
       *[other] dagen
    }
unit-week = { $count ->
        [one] week
       *[other] weken
    }
unit-month = { $count ->
        [one] maand
       *[other] maanden
    }
unit-year = jaar
unit-byte = { $count ->
        [one] byte
       *[other] bytes
    }
unit-kB = kilobyte
unit-MB = megabyte
unit-GB = gigabyte
unit-TB = terabyte
