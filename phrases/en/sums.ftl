sum = That is { $amount }.
sum-about = That is about { $amount }.
sum-by-zero = Nothing can be divided by zero.
sum-failed = I cannot work that out: { $cause }.

## The units of the list `unit`, after a number

unit-km = { $count ->
        [one] kilometre
       *[other] kilometres
    }
unit-m = { $count ->
        [one] metre
       *[other] metres
    }
unit-cm = { $count ->
        [one] centimetre
       *[other] centimetres
    }
unit-mm = { $count ->
        [one] millimetre
       *[other] millimetres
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
        [one] foot
       *[other] feet
    }
unit-inch = { $count ->
        [one] inch
       *[other] inches
    }
unit-kg = { $count ->
        [one] kilogram
       *[other] kilograms
    }
unit-g = { $count ->
        [one] gram
       *[other] grams
    }
unit-lb = { $count ->
        [one] pound
       *[other] pounds
    }
unit-oz = { $count ->
        [one] ounce
       *[other] ounces
    }
unit-stone = stone
unit-litre = { $count ->
        [one] litre
       *[other] litres
    }
unit-ml = { $count ->
        [one] millilitre
       *[other] millilitres
    }
unit-gallon = { $count ->
        [one] US gallon
       *[other] US gallons
    }
unit-pint = { $count ->
        [one] US pint
       *[other] US pints
    }
unit-cup = { $count ->
        [one] cup
       *[other] cups
    }
unit-floz = { $count ->
        [one] fluid ounce
       *[other] fluid ounces
    }
unit-tbsp = { $count ->
        [one] tablespoon
       *[other] tablespoons
    }
unit-tsp = { $count ->
        [one] teaspoon
       *[other] teaspoons
    }
unit-celsius = { $count ->
        [one] degree Celsius
       *[other] degrees Celsius
    }
unit-fahrenheit = { $count ->
        [one] degree Fahrenheit
       *[other] degrees Fahrenheit
    }
unit-kelvin = kelvin
unit-kph = { $count ->
        [one] kilometre an hour
       *[other] kilometres an hour
    }
unit-mph = { $count ->
        [one] mile an hour
       *[other] miles an hour
    }
unit-second = { $count ->
        [one] second
       *[other] seconds
    }
unit-minute = { $count ->
        [one] minute
       *[other] minutes
    }
unit-hour = { $count ->
        [one] hour
       *[other] hours
    }
unit-day = { $count ->
        [one] day
       *[other] days
    }
unit-week = { $count ->
        [one] week
       *[other] weeks
    }
unit-month = { $count ->
        [one] month
       *[other] months
    }
unit-year = { $count ->
        [one] year
       *[other] years
    }
unit-byte = { $count ->
        [one] byte
       *[other] bytes
    }
unit-kB = { $count ->
        [one] kilobyte
       *[other] kilobytes
    }
unit-MB = { $count ->
        [one] megabyte
       *[other] megabytes
    }
unit-GB = { $count ->
        [one] gigabyte
       *[other] gigabytes
    }
unit-TB = { $count ->
        [one] terabyte
       *[other] terabytes
    }
