//! The model's belief about the next token.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::MinMax;

use crate::vocabulary::Token;

/// Tokens this far below the best, in log-probability, add nothing that matters to a sum.
const NEGLIGIBLE: f32 = 14.0;

#[derive(Clone)]
pub struct Distribution {
    log_probabilities: Vec<f32>,
}

impl Distribution {
    pub fn new(mut logits: Vec<f32>) -> Self {
        let (_, top) = MinMax::new(&logits).dispatch();
        let counted = logits.iter().filter(|&&logit| logit > top - NEGLIGIBLE);
        let total: f32 = counted.map(|logit| (logit - top).exp()).sum();
        let log_total = top + total.ln();
        for logit in &mut logits {
            *logit -= log_total;
        }
        Self {
            log_probabilities: logits,
        }
    }

    pub fn log_probability(&self, token: Token) -> f32 {
        let known = self.log_probabilities.get(token as usize);
        known.copied().unwrap_or(f32::NEG_INFINITY)
    }

    pub fn mass(&self, tokens: Range<Token>) -> f32 {
        tokens.map(|token| self.log_probability(token).exp()).sum()
    }

    pub fn best(&self, among: Range<Token>, banned: &[Token]) -> Token {
        let mut best = among.start;
        let mut best_score = f32::NEG_INFINITY;
        let scores = self.log_probabilities.iter().skip(among.start as usize);
        for (token, &score) in among.zip(scores) {
            if score > best_score && !banned.contains(&token) {
                best = token;
                best_score = score;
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
