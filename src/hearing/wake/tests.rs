use super::*;
use crate::hearing::testing::{CHUNK, Scripted, silence, speech};

/// All that the spotter reports about `sound`, except that speech has started.
async fn spotted(recogniser: &Arc<Scripted>, own_voice: OwnVoice, sound: &[f32]) -> Vec<Overheard> {
    let mut spotter = Spotter::new(recogniser.clone(), Phrase::new("computer"), own_voice);
    let mut news = Vec::new();
    for (number, chunk) in sound.chunks(CHUNK).enumerate() {
        news.extend(spotter.hear(microphone::Overheard {
            position: (number * CHUNK) as u64,
            samples: chunk.to_vec(),
        }));
        if let Some(excerpt) = spotter.waiting.take() {
            let verdict = spotter.decode(excerpt).await;
            news.extend(spotter.judge(verdict));
        }
    }
    news.retain(|news| !matches!(news, Overheard::Speech(_)));
    news
}

fn hearing(texts: &[&'static str]) -> Arc<Scripted> {
    Arc::new(Scripted::new(
        &texts.iter().copied().map(Ok).collect::<Vec<_>>(),
    ))
}

fn one_word() -> Vec<f32> {
    [silence(1000), speech()[..RATE / 2].to_vec(), silence(1000)].concat()
}

#[tokio::test]
async fn the_phrase_and_a_command_in_one_breath_start_a_recording_from_before_the_phrase() {
    let sound = [silence(1000), speech(), silence(1000)].concat();
    let news = spotted(&hearing(&["Computer, set a"]), OwnVoice::default(), &sound).await;
    let [
        Overheard::Wake(Wake {
            position,
            opening: Opening::Phrase,
        }),
    ] = news[..]
    else {
        panic!("{news:?}")
    };
    assert!(
        (RATE as u64 / 2..=RATE as u64).contains(&position),
        "{position}"
    );
}

#[tokio::test]
async fn the_phrase_alone_starts_a_recording_after_it_with_a_cue() {
    let news = spotted(&hearing(&["Computer."]), OwnVoice::default(), &one_word()).await;
    let [Overheard::Wake(Wake { position, opening })] = news[..] else {
        panic!("{news:?}")
    };
    assert_eq!(opening, Opening::AfterPhrase { cue: true });
    assert!(position >= RATE as u64 * 3 / 2, "{position}");
}

#[tokio::test]
async fn other_talk_is_decoded_only_as_far_as_its_opening_and_silence_not_at_all() {
    let recogniser = hearing(&["Pass the salt"]);
    assert_eq!(
        spotted(&recogniser, OwnVoice::default(), &silence(5000)).await,
        []
    );
    assert_eq!(recogniser.decodes(), 0);
    assert_eq!(
        spotted(
            &recogniser,
            OwnVoice::default(),
            &[silence(500), speech().repeat(4)].concat()
        )
        .await,
        []
    );
    let decoded: usize = recogniser
        .pieces
        .lock()
        .unwrap()
        .iter()
        .map(|piece| piece.samples.len())
        .sum();
    assert!((RATE..2 * RATE).contains(&decoded), "{decoded}");
}

#[tokio::test]
async fn a_near_miss_gets_a_second_listen_with_the_phrase_as_a_hint() {
    for (second, wakes) in [("Computer.", 1), ("Commuter.", 0)] {
        let recogniser = hearing(&["Commuter.", second]);
        assert_eq!(
            spotted(&recogniser, OwnVoice::default(), &one_word())
                .await
                .len(),
            wakes
        );
        let hints: Vec<_> = recogniser
            .pieces
            .lock()
            .unwrap()
            .iter()
            .map(|piece| piece.hint.clone())
            .collect();
        assert_eq!(hints, [None, Some("Computer".to_owned())]);
    }
}

#[tokio::test]
async fn over_its_own_voice_the_phrase_interrupts_unless_the_reply_has_it_too() {
    for (reply, interrupts) in [("It is noon.", true), ("Your computer is fine.", false)] {
        let own_voice = OwnVoice::default();
        let speaking = own_voice.begin();
        speaking.will_say(reply);
        let news = spotted(&hearing(&["computer"]), own_voice, &speech()).await;
        assert_eq!(
            news.contains(&Overheard::Interruption { stop: false }),
            interrupts,
            "{reply}"
        );
    }
}

#[tokio::test]
async fn over_its_own_voice_a_near_miss_gets_no_second_listen() {
    let own_voice = OwnVoice::default();
    let _speaking = own_voice.begin();
    let near_miss = Phrase::new("computer").anywhere("Commander.").unwrap();
    assert_eq!(near_miss.likeness, Likeness::Near);
    let recogniser = hearing(&["Commander."]);
    assert_eq!(spotted(&recogniser, own_voice, &speech()).await, []);
    let pieces = recogniser.pieces.lock().unwrap();
    assert!(!pieces.is_empty() && pieces.iter().all(|piece| piece.hint.is_none()));
}
