sum = Da { $amount }.
sum-about = Da más o menos { $amount }.
sum-by-zero = No se puede dividir entre cero.
sum-failed = No puedo calcular eso: { $cause }.

unit-km = { $count ->
        [one] kilómetro
       *[other] kilómetros
    }
unit-m = { $count ->
        [one] metro
       *[other] metros
    }
unit-cm = { $count ->
        [one] centímetro
       *[other] centímetros
    }
unit-mm = { $count ->
        [one] milímetro
       *[other] milímetros
    }
unit-mile = { $count ->
        [one] milla
       *[other] millas
    }
unit-yard = { $count ->
        [one] yarda
       *[other] yardas
    }
unit-foot = { $count ->
        [one] pie
       *[other] pies
    }
unit-inch = { $count ->
        [one] pulgada
       *[other] pulgadas
    }
unit-kg = { $count ->
        [one] kilo
       *[other] kilos
    }
unit-g = { $count ->
        [one] gramo
       *[other] gramos
    }
unit-lb = { $count ->
        [one] libra
       *[other] libras
    }
unit-oz = { $count ->
        [one] onza
       *[other] onzas
    }
unit-stone = stone
unit-litre = { $count ->
        [one] litro
       *[other] litros
    }
unit-ml = { $count ->
        [one] mililitro
       *[other] mililitros
    }
unit-gallon = { $count ->
        [one] galón estadounidense
       *[other] galones estadounidenses
    }
unit-pint = { $count ->
        [one] pinta estadounidense
       *[other] pintas estadounidenses
    }
unit-cup = { $count ->
        [one] taza
       *[other] tazas
    }
unit-floz = { $count ->
        [one] onza líquida
       *[other] onzas líquidas
    }
unit-tbsp = { $count ->
        [one] cucharada
       *[other] cucharadas
    }
unit-tsp = { $count ->
        [one] cucharadita
       *[other] cucharaditas
    }
unit-celsius = { $count ->
        [one] grado Celsius
       *[other] grados Celsius
    }
unit-fahrenheit = { $count ->
        [one] grado Fahrenheit
       *[other] grados Fahrenheit
    }
unit-kelvin = kelvin
unit-kph = { $count ->
        [one] kilómetro por hora
       *[other] kilómetros por hora
    }
unit-mph = { $count ->
        [one] milla por hora
       *[other] millas por hora
    }
unit-second = { $count ->
        [one] segundo
       *[other] segundos
    }
unit-minute = { $count ->
        [one] minuto
       *[other] minutos
    }
unit-hour = { $count ->
        [one] hora
       *[other] horas
    }
unit-day = { $count ->
        [one] día
       *[other] días
    }
unit-week = { $count ->
        [one] semana
       *[other] semanas
    }
unit-month = { $count ->
        [one] mes
       *[other] meses
    }
unit-year = { $count ->
        [one] año
       *[other] años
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
