//! Reads spoken or typed arithmetic, and writes it as the calculator takes it.

use std::ops::Range;

use super::Matcher;
use crate::executor::phrases::kinds::{Choices, Operators};

/// Bounds the readings of one utterance.
const MOST_OPERANDS: usize = 12;

/// Signs that are no words, and so stand between them.
const SIGNS: [(char, &str); 7] = [
    ('*', "*"),
    ('×', "*"),
    ('·', "*"),
    ('÷', "/"),
    ('^', "^"),
    ('-', "-"),
    ('−', "-"),
];

/// Just before a digit, these are words of their own.
const MINUS_WORDS: [&str; 2] = ["-", "−"];

/// One way to read the words up to `end`.
#[derive(Clone)]
pub struct Sum {
    pub end: usize,
    pub expression: String,
    /// Whether there is anything to work out.
    pub has_operation: bool,
}

impl Matcher<'_> {
    /// Each operand is read as far as it goes, and a sum may end after any of them.
    pub(super) fn sums(&self, operators: &Operators, start: usize) -> Vec<Sum> {
        let mut sums = self.operands(operators, start);
        for _ in 1..MOST_OPERANDS {
            let Some(left) = sums.last().cloned() else {
                break;
            };
            let Some((next, operator)) = self.operator(operators, left.end) else {
                break;
            };
            let rights = self.operands(operators, next);
            if rights.is_empty() {
                break;
            }
            sums.extend(rights.into_iter().map(|right| Sum {
                end: right.end,
                expression: format!("{} {operator} {}", left.expression, right.expression),
                has_operation: true,
            }));
        }
        sums
    }

    /// The longest comes last.
    fn operands(&self, operators: &Operators, start: usize) -> Vec<Sum> {
        let is_minus = self
            .words
            .get(start)
            .is_some_and(|word| MINUS_WORDS.contains(&word.as_str()));
        let prefixes = self
            .said_at(&operators.before, start)
            .chain(is_minus.then_some((start + 1, "-_")));
        let mut operands = Vec::new();
        for (at, prefix) in prefixes
            .map(|(at, prefix)| (at, Some(prefix)))
            .chain([(start, None)])
        {
            // "Hundert mal fünf" is no 105.
            let is_unbroken = |(end, _): &(usize, f64)| {
                (at + 1..*end).all(|inner| self.ignored_operator(operators, inner).is_none())
            };
            let amounts = self.grammar.counting.amount(&self.words, at).into_iter();
            for (after, number) in amounts.filter(is_unbroken) {
                let suffixes = self
                    .said_at(&operators.after, after)
                    .map(|(end, suffix)| (end, Some(suffix)));
                for (end, suffix) in suffixes.chain([(after, None)]) {
                    let patterns: Vec<_> = suffix.into_iter().chain(prefix).collect();
                    operands.extend(self.operand(start..end, number, &patterns));
                }
            }
        }
        operands.sort_by_key(|operand| operand.end);
        operands
    }

    /// `None` if a sign among or around its words would be lost, as in "(2 + 3) squared".
    fn operand(&self, words: Range<usize>, number: f64, patterns: &[&str]) -> Option<Sum> {
        let (before, after) = (self.gap_before(words.start), self.gap_before(words.end));
        let inside: String = (words.start + 1..words.end)
            .map(|at| self.gap_before(at))
            .collect();
        // The brackets of "sqrt(16)" are the pattern's own.
        let own_brackets = usize::from(inside.trim() == "(" && after.starts_with(')'));
        let is_factorial = after.starts_with('!') && words.end < self.words.len();
        if inside.matches(['(', ')']).count() > own_brackets || before.contains('√') || is_factorial
        {
            return None;
        }
        let inner = patterns.iter().fold(number.to_string(), |inner, pattern| {
            pattern.replace('_', &inner)
        });
        let opening = "(".repeat(before.matches('(').count());
        let closing = ")".repeat(after.matches(')').count() - own_brackets);
        Some(Sum {
            end: words.end,
            expression: format!("{opening}{inner}{closing}"),
            has_operation: !patterns
                .iter()
                .all(|pattern| ["-_", "_%"].contains(pattern)),
        })
    }

    /// The operator at `at`, and where its second operand starts.
    fn operator(&self, operators: &Operators, at: usize) -> Option<(usize, String)> {
        let gap = self.gap_before(at);
        // The hyphen of "twenty-five" is no minus.
        let is_digits = at > 0 && self.words[at - 1].starts_with(|c: char| c.is_ascii_digit());
        let written = SIGNS
            .iter()
            .find(|(sign, _)| gap.contains(*sign) && is_digits);
        let written = written.map(|(_, sign)| (at, if gap.contains("**") { "^" } else { sign }));
        let said = || {
            self.said_at(&operators.between, at)
                .max_by_key(|(end, _)| *end)
        };
        let (next, operator) = written
            .or_else(|| Some((at, self.ignored_operator(operators, at)?)))
            .or_else(said)?;
        Some((next, operator.to_owned()))
    }

    fn ignored_operator<'o>(&self, operators: &'o Operators, at: usize) -> Option<&'o str> {
        let mut passed_over = self.gap_before(at).split(|c: char| !c.is_alphabetic());
        passed_over.find_map(|word| {
            let found = operators
                .ignored
                .iter()
                .find(|(wording, _)| wording.eq_ignore_ascii_case(word));
            found.map(|(_, operator)| operator.as_str())
        })
    }

    fn said_at<'c>(
        &self,
        choices: &'c Choices,
        at: usize,
    ) -> impl Iterator<Item = (usize, &'c str)> {
        let said = choices
            .iter()
            .filter(move |(words, _)| self.words[at..].starts_with(words));
        said.filter_map(move |(words, value)| Some((at + words.len(), value.as_str()?)))
    }
}
