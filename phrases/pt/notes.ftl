note-added = Anotado: { $text }
note-empty = A nota está vazia.
note-removed = Apaguei a nota.
note-edited = A nota foi editada depois, por isso não mexi nela.
notes-none = Ainda não há notas.
notes-last = { $count ->
        [one] A última nota: { $notes }
       *[other] As últimas { $count } notas, a começar pela mais recente: { $notes }
    }
notes-unreadable = Não consigo ler { $file }: { $cause }.
notes-unwritable = Não consigo escrever em { $file }: { $cause }.
notes-unchangeable = Não consigo alterar { $file }: { $cause }.

clipboard-holds = Na área de transferência está: { $text }
clipboard-empty = Não há texto na área de transferência.
clipboard-copied = Copiei para a área de transferência.
