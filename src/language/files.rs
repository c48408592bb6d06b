//! The files of a language: `CODE.toml`, and a file for each family of tools in the folder `CODE`.

use include_dir::{Dir, File, include_dir};

static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/phrases");

/// The languages that are shipped, in the order of their codes.
pub fn codes() -> Vec<&'static str> {
    let stems = SHIPPED.files().filter_map(|file| file.path().file_stem());
    let mut codes: Vec<_> = stems.filter_map(|stem| stem.to_str()).collect();
    codes.sort_unstable();
    codes
}

pub fn read(path: &str) -> Option<&'static str> {
    SHIPPED.get_file(path)?.contents_utf8()
}

/// The path and the text of each file in a folder that has this extension, in the order of their names.
pub fn in_folder(folder: &str, extension: &str) -> Vec<(String, &'static str)> {
    let files = SHIPPED.get_dir(folder).into_iter().flat_map(Dir::files);
    let with_text = |file: &'static File<'_>| {
        let path = format!("phrases/{}", file.path().display());
        Some((path, file.contents_utf8()?))
    };
    let mut found: Vec<_> = files
        .filter(|file| file.path().extension().is_some_and(|end| end == extension))
        .filter_map(with_text)
        .collect();
    found.sort();
    found
}
