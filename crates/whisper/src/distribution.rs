//! The model's belief about the next token.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, SumExpSub};

use crate::vocabulary::Token;

#[derive(Clone, Default)]
pub struct Distribution {
    logits: Vec<f32>,
    log_total: f32,
}

impl Distribution {
    pub fn new(logits: Vec<f32>) -> Self {
        let top = MaxNum::new(&logits).dispatch();
        let log_total = top + SumExpSub::new(&logits, top).dispatch().ln();
        Self { logits, log_total }
    }

    pub fn log_probability(&self, token: Token) -> f32 {
        self.logits
            .get(token as usize)
            .map_or(f32::NEG_INFINITY, |logit| logit - self.log_total)
    }

    pub fn mass(&self, tokens: Range<Token>) -> f32 {
        tokens.map(|token| self.log_probability(token).exp()).sum()
    }

    pub fn best(&self, among: Range<Token>, banned: &[Token]) -> Token {
        let mut best = among.start;
        let mut best_logit = f32::NEG_INFINITY;
        let logits = self.logits.iter().skip(among.start as usize);
        for (token, &logit) in among.zip(logits) {
            if logit > best_logit && !banned.contains(&token) {
                best = token;
                best_logit = logit;
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_sum_to_one_and_bans_hold() {
        let next = Distribution::new(vec![1.0, 3.0, 2.0]);
        assert!((next.mass(0..9) - 1.0).abs() < 1e-5);
        assert_eq!((next.best(0..3, &[]), next.best(0..3, &[1])), (1, 2));
    }
}
