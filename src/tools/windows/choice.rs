//! Which window a spoken name means, and what to call a window.

use stt_common::desktop::apps::{App, Catalogue};
use stt_common::desktop::focus::is_terminal;
use stt_common::desktop::windows::Window;
use stt_common::text::{capitalised, printable, summary};

/// The first that fits by its own name, or else by its desktop entry, its kind or its title.
pub fn find<'a>(
    apps: &Catalogue,
    windows: &'a [Window],
    spoken: &str,
    by_title: bool,
) -> Option<&'a Window> {
    let mut wanted = words(spoken);
    if wanted.len() > 1 && ["the", "my"].contains(&wanted[0].as_str()) {
        wanted.remove(0);
    }
    let wanted = Some(wanted.concat()).filter(|wanted| !wanted.is_empty())?;
    let entry = apps.find(spoken).map(|app| app.name);
    let first = |fits: &dyn Fn(&Window) -> bool| windows.iter().find(|window| fits(window));
    first(&|window| names(window).any(|name| is_called(&name, &wanted)))
        .or_else(|| {
            first(&|window| entry.is_some() && entry_of(apps, window).map(|app| app.name) == entry)
        })
        .or_else(|| {
            first(&|window| wanted == "terminal" && names(window).any(|name| is_terminal(&name)))
        })
        .or_else(|| first(&|window| has_words(short_class(window), &wanted)))
        .or_else(|| first(&|window| by_title && has_words(&window.title, &wanted)))
}

/// Never its title, which a web page can choose.
pub fn name_of(apps: &Catalogue, window: &Window) -> String {
    let name = match entry_of(apps, window) {
        Some(app) => app.name,
        None if window.application.is_empty() => {
            capitalised(&window.program().unwrap_or("?".into()))
        }
        None => capitalised(short_class(window)),
    };
    printable(&summary(&name, 40))
}

fn entry_of(apps: &Catalogue, window: &Window) -> Option<App> {
    let class = Some(window.application.as_str()).filter(|class| !class.is_empty())?;
    apps.find(class).or_else(|| apps.find(short_class(window)))
}

/// "Nautilus" of org.gnome.Nautilus, and "gimp" of gimp-2.10.
fn short_class(window: &Window) -> &str {
    let is_of_version = |c: char| c.is_ascii_digit() || ".-".contains(c);
    let class = window
        .application
        .trim_end_matches(".desktop")
        .trim_end_matches(is_of_version);
    class.rsplit('.').next().unwrap_or(class)
}

fn names(window: &Window) -> impl Iterator<Item = String> {
    let classes = [window.application.clone(), short_class(window).to_owned()];
    classes.into_iter().chain(window.program())
}

fn words(text: &str) -> Vec<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn is_called(name: &str, wanted: &str) -> bool {
    words(name).concat() == wanted
}

/// Whether some whole words of it, one after the other, spell what is wanted.
fn has_words(text: &str, wanted: &str) -> bool {
    let words = words(text);
    (0..words.len()).any(|start| {
        let mut rests = words[start..].iter().scan(wanted, |rest, word| {
            *rest = rest.strip_prefix(word.as_str())?;
            Some(*rest)
        });
        rests.any(str::is_empty)
    })
}
