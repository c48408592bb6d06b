//! Other CPUs have no kernels here, and are left to whisper.cpp.

use super::{Block, Lanes, Levels};

#[derive(Clone, Copy)]
pub enum Kernels {}

impl Kernels {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn round(self, _: &[f32], _: f32, _: &mut [Levels]) {
        match self {}
    }

    pub fn integer_products(self, _: &[Block], _: &[&[Levels]], _: &mut [Lanes]) {
        match self {}
    }

    pub fn float_products(self, _: &[Lanes], _: &[&[f32]], _: &mut [Lanes]) {
        match self {}
    }
}
