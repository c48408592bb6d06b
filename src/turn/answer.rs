//! A spoken answer to a confirmation. It is a yes only if all of it says yes.

const YES: &[&str] = &[
    "yes",
    "yeah",
    "yep",
    "yup",
    "sure",
    "ok",
    "okay",
    "confirm",
    "confirmed",
    "approve",
    "approved",
    "affirmative",
    "do it",
    "go ahead",
    "of course",
    "ja",
    "jawohl",
    "mach das",
    "oui",
    "d'accord",
    "vas y",
    "sí",
    "sim",
];
const NO: &[&str] = &[
    "no",
    "nope",
    "nah",
    "don't",
    "dont",
    "not",
    "never",
    "stop",
    "cancel",
    "deny",
    "abort",
    "negative",
    "nein",
    "nicht",
    "abbrechen",
    "non",
    "annule",
    "não",
];
const COURTESY: &[&str] =
    &["please", "thanks", "thank you", "bitte", "danke", "merci", "s'il te plaît", "s'il vous plaît"];

/// `None` if the answer is unclear.
pub fn interpret(said: &str) -> Option<bool> {
    let lowered = said.to_lowercase().replace('’', "'");
    let words: Vec<_> =
        lowered.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).collect();
    if words.iter().any(|word| NO.contains(word)) {
        return Some(false);
    }
    let (mut rest, mut agreed) = (words.as_slice(), false);
    while !rest.is_empty() {
        let phrase =
            YES.iter().chain(COURTESY).find(|phrase| rest.starts_with(&phrase.split(' ').collect::<Vec<_>>()))?;
        agreed |= YES.contains(phrase);
        rest = &rest[phrase.split(' ').count()..];
    }
    (agreed && !said.contains('?')).then_some(true)
}

#[cfg(test)]
mod tests {
    use super::interpret;

    #[test]
    fn only_a_whole_yes_approves() {
        for yes in ["Yes.", "yes, please", "Okay, go ahead!", "Ja.", "Oui, vas-y."] {
            assert_eq!(interpret(yes), Some(true), "{yes}");
        }
        for no in ["No.", "yes, no", "Don’t do it", "not okay", "Nein, danke."] {
            assert_eq!(interpret(no), Some(false), "{no}");
        }
        for unclear in ["", "Thank you.", "yesterday", "yes but later", "Okay?", "I guess", "yes if it is safe"] {
            assert_eq!(interpret(unclear), None, "{unclear}");
        }
    }
}
