//! Replies in the language that was spoken, and languages of the user's own.

use crate::support::desktop::script;
use crate::support::home::NULL;
use crate::support::*;

#[test]
fn a_reply_and_a_question_are_in_the_language_of_the_command() {
    let mut daemon = Daemon::start(NULL);
    for (command, answer, minutes) in [
        ("Stell einen Timer", "fünfundzwanzig Minuten", "25 Minuten"),
        ("Mets un minuteur", "vingt-cinq minutes", "25 minutes"),
        ("Pon un temporizador", "veinticinco minutos", "25 minutos"),
        ("Imposta un timer", "venticinque minuti", "25 minuti"),
        (
            "Coloca um temporizador",
            "vinte e cinco minutos",
            "25 minutos",
        ),
        ("Zet een timer", "vijfentwintig minuten", "25 minuten"),
    ] {
        let asked = daemon.run(command);
        asked.failed("needs_answer");
        assert_ne!(asked.text(), "For how long?", "{command}");
        let set = daemon.run(answer);
        assert!(
            set.worked().contains(minutes) && !set.worked().contains("set for"),
            "{}",
            set.worked()
        );
    }
}

#[test]
fn the_voice_and_a_spoken_approval_follow_the_language() {
    let home = Home::new();
    script(&home, "espeak-ng", r#"echo "$4: $(cat)" >> said"#);
    let mut daemon = home.start(&format!(
        "{NULL}speech.enabled = true\ntools.policy.timer_set = 'ask'"
    ));
    daemon.begin("Stell einen Timer auf fünf Minuten");
    daemon.question();
    home.wait_for_text("said", "de: Soll ich");
    daemon.cmd("deny");
    daemon.turn();
    daemon.run("what time is it").worked();
    home.wait_for_text("said", "en: It is");
}

#[test]
fn a_language_is_added_by_files_and_falls_back_to_english() {
    let home = Home::new();
    home.write(
        ".config/stt-assistant/phrases/sv.toml",
        "numbers = { names = { fem = 5 }, units = { minuter = 60 } }\n\
         [[phrase]]\ntool = 'timer_set'\nsay = 'ställ en timer på {seconds}'\n\
         [[phrase]]\ntool = 'timer_cancel'\nsay = 'avbryt timern'\n",
    );
    let replies = "\u{feff}minutes = { $count } minuter\r\ntimer-set = Timern är ställd på { $length }.\r\n\
                   timer-cancelled = { $misspelt } är avbruten.\r\n";
    home.write(".config/stt-assistant/phrases/sv.ftl", replies);
    let mut daemon = home.start(NULL);
    assert_eq!(
        daemon.run("Ställ en timer på fem minuter").worked(),
        "Timern är ställd på 5 minuter."
    );
    assert_eq!(
        daemon.run("avbryt timern").worked(),
        "Cancelled the timer for 5 minuter."
    );

    home.write(
        ".config/stt-assistant/phrases/sv.ftl",
        "a = b\ntimer-set Timern\n",
    );
    let refusal = daemon.request(json!({ "cmd": "reload" }));
    assert_has(&refusal["error"]["message"], "sv.ftl:2");
}

#[test]
fn help_gives_examples_that_work_here_in_the_language_that_asked() {
    let mut daemon = Daemon::start(NULL);
    for (question, first) in [
        ("What can you do?", "set a timer"),
        ("Was kannst du?", "Timer"),
    ] {
        let help = daemon.run(question);
        assert!(help.worked().contains(first), "{}", help.worked());
        let examples = help.all("tool_result")[0]["structured"]["examples"].clone();
        assert!((3..=6).contains(&examples.as_array().unwrap().len()));
        for example in examples.as_array().unwrap() {
            daemon.ask(json!({ "cmd": "run", "text": example, "dry_run": true }));
            assert_eq!(daemon.turn().all("tool_call").len(), 1, "{example}");
        }
    }
}
