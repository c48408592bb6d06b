//! What the targets share. Their checks and seeds are beside the parsers, in `fuzzing` modules.

use std::path::Path;

/// Puts valid inputs into the target's corpus, before libFuzzer reads it.
pub fn seed_corpus(target: &str, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("corpus")
        .join(target);
    std::fs::create_dir_all(&folder).expect("cannot create the corpus");
    for (number, seed) in seeds.into_iter().enumerate() {
        std::fs::write(folder.join(format!("seed-{number}")), seed).expect("cannot write a seed");
    }
}
