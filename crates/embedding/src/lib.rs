//! Turns a sentence into a vector, such that sentences of like meaning have like vectors.
//!
//! The model is a BERT with mean pooling, such as all-MiniLM-L6-v2. An inference framework would
//! take minutes to build, or download a library as it builds; this needs only matrix products.

mod bert;
mod file;
pub mod store;
mod word_pieces;

use std::io;
use std::path::Path;
use std::sync::Arc;

use bert::Bert;
use file::ModelFile;
pub use file::{Weights, write};
use rayon::{ThreadPool, ThreadPoolBuilder};
use word_pieces::WordPieces;

/// Sentences that go through the layers together, which is several times quicker than singly.
const BATCH: usize = 16;

/// A vector of length 1.
#[derive(Clone, Debug)]
pub struct Embedding(Arc<[f32]>);

impl Embedding {
    /// The cosine: 1 for the same meaning, and about 0 for unrelated ones.
    pub fn closeness(&self, other: &Self) -> f32 {
        if self.0.len() != other.0.len() {
            return 0.0;
        }
        ndarray::aview1(&self.0).dot(&ndarray::aview1(&other.0))
    }
}

pub struct Model {
    pieces: WordPieces,
    bert: Bert,
    /// The allocator keeps some megabytes for each thread that has run the layers, so only one does.
    thread: ThreadPool,
}

impl Model {
    /// Opens a file that [`write`] made.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = ModelFile::open(path)?;
        let thread = ThreadPoolBuilder::new()
            .num_threads(1)
            .thread_name(|_| "embedding".into());
        Ok(Self {
            pieces: WordPieces::new(file.setting(file::VOCABULARY)?)?,
            bert: Bert::load(file)?,
            thread: thread.build().map_err(io::Error::other)?,
        })
    }

    /// Of a long text, only the first few dozen words count.
    pub fn embed(&self, sentences: &[&str]) -> io::Result<Vec<Embedding>> {
        let mut embeddings = Vec::new();
        for batch in sentences.chunks(BATCH) {
            let tokens: Vec<_> = batch.iter().map(|text| self.pieces.tokens(text)).collect();
            let vectors = self.thread.install(|| self.bert.embed(&tokens))?;
            embeddings.extend(vectors.into_iter().map(|vector| Embedding(vector.into())));
        }
        Ok(embeddings)
    }
}
