//! Short spoken answers: yes, no and stop. It is a yes only if all of it says yes.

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

const STOP: &str = "stop cancel quiet silence enough shut hush stopp halt ruhe arrête tais para";
const AROUND_STOP: &str = "it that that's up be talking now please ok okay bitte toi";

fn words(said: &str) -> Vec<String> {
    let lowered = said.to_lowercase().replace('’', "'");
    lowered.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Whether all that was said is "stop", in some wording.
pub fn is_stop(said: &str) -> bool {
    let is_among = |list: &str, word: &String| list.split(' ').any(|listed| listed == word);
    let meant: Vec<_> = words(said).into_iter().filter(|word| !is_among(AROUND_STOP, word)).collect();
    !meant.is_empty() && meant.iter().all(|word| is_among(STOP, word))
}

/// `None` if the answer is unclear.
pub fn interpret(said: &str) -> Option<bool> {
    let words = words(said);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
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
