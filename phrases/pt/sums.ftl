sum = Dá { $amount }.
sum-about = Dá cerca de { $amount }.
sum-by-zero = Não dá para dividir por zero.
sum-failed = Não consigo fazer essa conta: { $cause }.

unit-km = { $count ->
        [one] quilômetro
       *[other] quilômetros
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
        [one] milha
       *[other] milhas
    }
unit-yard = { $count ->
        [one] jarda
       *[other] jardas
    }
unit-foot = { $count ->
        [one] pé
       *[other] pés
    }
unit-inch = { $count ->
        [one] polegada
       *[other] polegadas
    }
unit-kg = { $count ->
        [one] quilo
       *[other] quilos
    }
unit-g = { $count ->
        [one] grama
       *[other] gramas
    }
unit-lb = { $count ->
        [one] libra
       *[other] libras
    }
unit-oz = { $count ->
        [one] onça
       *[other] onças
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
        [one] galão americano
       *[other] galões americanos
    }
unit-pint = { $count ->
        [one] pint americano
       *[other] pints americanos
    }
unit-cup = { $count ->
        [one] xícara
       *[other] xícaras
    }
unit-floz = { $count ->
        [one] onça líquida
       *[other] onças líquidas
    }
unit-tbsp = { $count ->
        [one] colher de sopa
       *[other] colheres de sopa
    }
unit-tsp = { $count ->
        [one] colher de chá
       *[other] colheres de chá
    }
unit-celsius = { $count ->
        [one] grau Celsius
       *[other] graus Celsius
    }
unit-fahrenheit = { $count ->
        [one] grau Fahrenheit
       *[other] graus Fahrenheit
    }
unit-kelvin = kelvin
unit-kph = { $count ->
        [one] quilômetro por hora
       *[other] quilômetros por hora
    }
unit-mph = { $count ->
        [one] milha por hora
       *[other] milhas por hora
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
        [one] dia
       *[other] dias
    }
unit-week = { $count ->
        [one] semana
       *[other] semanas
    }
unit-month = { $count ->
        [one] mês
       *[other] meses
    }
unit-year = { $count ->
        [one] ano
       *[other] anos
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
