//! Just enough shell syntax to see which programs a script runs. It is a reading aid, not a parser.

/// Words that only lead up to the program that really runs.
const WRAPPERS: [&str; 21] = [
    "env", "nice", "nohup", "time", "timeout", "xargs", "command", "exec", "builtin", "busybox", "setsid", "stdbuf",
    "if", "then", "else", "elif", "do", "while", "until", "!", "{",
];

#[derive(Debug, Default, PartialEq)]
pub struct Simple {
    pub words: Vec<String>,
    /// The operator after it, such as `&&`, `|` or `;`. Empty at the end.
    pub then: String,
}

impl Simple {
    /// The program's bare name, and its arguments.
    pub fn program(&self) -> (&str, &[String]) {
        let leads_up = |word: &str| {
            word.contains('=')
                || word.starts_with(['-', '{'])
                || word.starts_with(|c: char| c.is_ascii_digit())
                || WRAPPERS.contains(&bare(word))
        };
        let at = self.words.iter().position(|word| !leads_up(word));
        at.map_or(("", &[]), |at| (bare(&self.words[at]), &self.words[at + 1..]))
    }

    /// Each way to read it. After a wrapper, any word may be an option's value or the program.
    pub fn readings(&self) -> Vec<(&str, &[String])> {
        let takes_options = self.words.first().is_some_and(|first| WRAPPERS.contains(&bare(first)))
            && self.words.iter().any(|word| word.starts_with('-'));
        let later =
            (1..self.words.len()).filter(|_| takes_options).map(|at| (bare(&self.words[at]), &self.words[at + 1..]));
        [self.program()].into_iter().chain(later.take(8)).collect()
    }
}

pub fn bare(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// The simple commands of a script, unquoted. Those inside `$(...)` and backticks are among them.
pub fn split(script: &str) -> Vec<Simple> {
    let (mut commands, mut words, mut word) = (Vec::<Simple>::new(), Vec::new(), String::new());
    let (mut chars, mut quote) = (script.chars().chain(['\n']).peekable(), None);
    // The quotes that were open around each substitution that is open now.
    let mut outer: Vec<(char, Option<char>)> = Vec::new();
    while let Some(c) = chars.next() {
        let substitutes = c == '`' || (c == '(' && word.ends_with('$'));
        let redirects = c == '&' && (word.ends_with('>') || chars.peek() == Some(&'>'));
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => word.push(c),
            (_, '\\') => word.extend(chars.next().filter(|&escaped| escaped != '\n')),
            (Some(_), _) if !substitutes => word.push(c),
            (None, '\'' | '"') => quote = Some(c),
            (None, '#') if word.is_empty() => while chars.next_if(|&c| c != '\n').is_some() {},
            (_, ' ' | '\t') => words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty())),
            (_, ';' | '\n' | '|' | '&' | '(' | ')' | '`') if !redirects => {
                if let Some((_, reopened)) = outer.pop_if(|(closer, _)| *closer == c) {
                    quote = reopened;
                } else if substitutes {
                    outer.push((if c == '`' { c } else { ')' }, quote.take()));
                }
                let doubled = chars.next_if(|&next| next == c && "|&".contains(c));
                let then: String = [if c == '\n' { ';' } else { c }].into_iter().chain(doubled).collect();
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
                match commands.last_mut() {
                    _ if !words.is_empty() => commands.push(Simple { words: std::mem::take(&mut words), then }),
                    Some(last) if last.then == ")" => last.then = then,
                    _ => {}
                }
            }
            _ => word.push(c),
        }
    }
    if let Some(last) = commands.last_mut().filter(|last| last.then == ";") {
        last.then.clear();
    }
    commands
}
