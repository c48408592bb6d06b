//! `sttctl notify`: one notification a turn, updated in place, and one for each timer.

mod ringing;
mod room;
mod server;
mod wording;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use futures_util::StreamExt;
use ringing::Ringing;
use server::{Note, NotificationsProxy, Stay, TYPE_IT};
use stt_common::desktop::media::session_bus;
use stt_protocol::{Client, Event, Request, State, TimerAction, TurnId, View};
use tokio::time::Instant;

use crate::connection::{self, Update};
use crate::presence::{Presence, Report, Role};
use crate::{Exit, Outcome, block_on, icons, output, review, turn};

/// How long the daemon may be offline before the user is told. A restart takes less than this.
const OFFLINE_GRACE: Duration = Duration::from_secs(3);

/// A click may lend the focus to the notification or its menu.
const FOCUS_RETURNS: Duration = Duration::from_millis(300);

const EVENTS: [&str; 10] = [
    "state",
    "partial",
    "wake",
    "transcript",
    "tool_call",
    "confirmation",
    "tool_result",
    "question",
    "result",
    "timer",
];

struct Shown {
    note: Note,
    /// The server's number for it, or 0 if it is not up.
    id: u32,
}

struct Notifier<'a> {
    server: NotificationsProxy<'a>,
    socket: &'a Path,
    view: View,
    /// The notifications that may yet change: those of the turns under way, and of the open
    /// question.
    shown: BTreeMap<TurnId, Shown>,
    /// The turn whose recording is shown, since no bar or tray shows it.
    recording: Option<TurnId>,
    /// The notification of the turn that ended last, or 0 once it is gone.
    ended_note: u32,
    /// The notifications that offer to type a dictated text.
    offered: BTreeMap<u32, Note>,
    ringing: Ringing,
    away_since: Option<Instant>,
    away_note: u32,
}

pub fn run(socket: &Path) -> Outcome {
    let _presence = Presence::announce(Role::Notify, &Report::working("running"));
    // Without them, notifications get the theme's microphone.
    let _ = icons::unpack();
    let mut updates = connection::in_background(socket, &EVENTS);
    block_on(async {
        let lost =
            |error: zbus::Error| Exit::Failed(format!("cannot use the session bus: {error}"));
        let server = NotificationsProxy::new(&session_bus().await?)
            .await
            .map_err(lost)?;
        let mut actions = server.receive_action_invoked().await.map_err(lost)?;
        let mut closings = server.receive_notification_closed().await.map_err(lost)?;
        let mut owners = server.inner().receive_owner_changed().await.map_err(lost)?;
        let mut notifier = Notifier {
            server: server.clone(),
            socket,
            view: View::default(),
            shown: BTreeMap::new(),
            recording: None,
            ended_note: 0,
            offered: BTreeMap::new(),
            ringing: Ringing::default(),
            away_since: None,
            away_note: 0,
        };
        loop {
            let grace_ends = notifier.away_since.map(|since| since + OFFLINE_GRACE);
            let grace_over = tokio::time::sleep_until(grace_ends.unwrap_or_else(Instant::now));
            let next_chime = notifier.ringing.next_chime();
            let chime_due = tokio::time::sleep_until(next_chime.unwrap_or_else(Instant::now));
            tokio::select! {
                biased;
                // A click comes just before its notification closes, and is handled first.
                action = actions.next() => match action.as_ref().map(|signal| signal.args()) {
                    Some(Ok(action)) => notifier.clicked(action.id, action.key).await?,
                    Some(Err(_)) => {}
                    None => return Err(Exit::Failed("the session bus has gone".into())),
                },
                Some(closing) = closings.next() => {
                    notifier.closed(closing.args().map_or(0, |closing| closing.id));
                }
                Some(owner) = owners.next() => notifier.server_changed(owner.is_some()).await,
                update = updates.recv() => notifier.update(update.ok_or(Exit::PipeClosed)?).await,
                () = grace_over, if grace_ends.is_some() => notifier.say_away().await,
                () = chime_due, if next_chime.is_some() => notifier.chime(),
            }
        }
    })
}

/// Shows one notification, for a client that has no other way to reach the user.
pub async fn tell(title: &str, body: &str) {
    let note = Note {
        summary: title.into(),
        body: body.into(),
        ..Note::default()
    };
    if let Ok(bus) = session_bus().await
        && let Ok(server) = NotificationsProxy::new(&bus).await
    {
        server.show(&note, 0).await;
    }
}

impl Notifier<'_> {
    async fn update(&mut self, update: Update) {
        update.apply_to(&mut self.view);
        let Update::Event(received) = update else {
            self.away_since = Some(Instant::now());
            // Open questions cannot be answered once the daemon has gone.
            for shown in std::mem::take(&mut self.shown).into_values() {
                self.server.close(shown.id).await;
            }
            return;
        };
        match &received.event {
            Event::Hello(snapshot) => {
                self.away_since = None;
                self.server.close(self.away_note).await;
                self.away_note = 0;
                if let Some(question) = &snapshot.question {
                    self.show(question.turn, wording::question(question)).await;
                }
            }
            Event::Timer {
                action: TimerAction::Fired,
                timer,
                missed,
                ..
            } => {
                self.ringing.start(&self.server, timer, *missed).await;
                self.put_offers_last().await;
            }
            Event::Timer {
                action: TimerAction::Dismissed,
                timer,
                ..
            } => self.ringing.stop(&self.server, timer).await,
            Event::State { state } => self.follow_recording(*state, received.turn).await,
            Event::Question { .. } => self.close_stale_question().await,
            _ => {}
        }
        if let Some(turn) = received.turn {
            self.refresh(turn).await;
        }
    }

    fn chime(&mut self) {
        let state = self.view.daemon().map(|daemon| daemon.state);
        self.ringing.chime(state == Some(State::Recording));
    }

    async fn follow_recording(&mut self, state: State, turn: Option<TurnId>) {
        if state == State::Recording {
            self.ringing.hush();
        }
        let earlier = self.recording;
        self.recording = match state {
            State::Recording if !Role::Bar.is_working() && !Role::Tray.is_working() => turn,
            State::Transcribing => earlier.filter(|_| earlier == turn),
            _ => None,
        };
        if let Some(earlier) = earlier.filter(|_| earlier != self.recording) {
            self.refresh(earlier).await;
        }
    }

    /// Brings a turn's notification up to date.
    async fn refresh(&mut self, id: TurnId) {
        let Some(turn) = self.view.turn(id) else {
            return;
        };
        let has_ended = turn.outcome.is_some();
        let is_recording = self.recording == Some(id) && !has_ended;
        let note = match &turn.pending {
            _ if !is_recording => wording::turn(turn),
            Some(_) => wording::turn(turn).map(wording::while_answered),
            None => Some(wording::recording(turn, &self.view)),
        };
        match note {
            Some(note) => self.show(id, note).await,
            None => self.close(id).await,
        }
        if has_ended
            && !self.has_open_question(id)
            && let Some(shown) = self.shown.remove(&id)
        {
            if shown.note.waiting_text.is_some() {
                self.offered.insert(shown.id, shown.note);
            } else {
                self.ended_note = shown.id;
            }
        }
    }

    fn has_open_question(&self, turn: TurnId) -> bool {
        self.view
            .question()
            .is_some_and(|question| question.turn == turn)
    }

    async fn show(&mut self, turn: TurnId, note: Note) {
        // An answer takes over the notification of its question.
        if !self.shown.contains_key(&turn)
            && let Some(question) = self.view.question()
            && let Some(asked) = self.shown.remove(&question.turn)
        {
            self.shown.insert(turn, asked);
        }
        let earlier = self.shown.get(&turn);
        if earlier.is_some_and(|earlier| earlier.note == note) {
            return;
        }
        let is_gnome = self.server.is_gnome().await;
        let is_new = earlier.is_none_or(|earlier| earlier.note.stay != note.stay);
        let was_approval = earlier.is_some_and(|earlier| earlier.note.approval.is_some());
        let mut replaced = match earlier {
            Some(earlier) => earlier.id,
            // GNOME shows one at a time, and keeps it up while the user touches nothing. A new
            // turn must not wait behind an old result.
            None if is_gnome => std::mem::take(&mut self.ended_note),
            None => 0,
        };
        // It unfolds the buttons only of a notification that is new.
        if is_gnome && note.approval.is_some() && !was_approval {
            self.server.close(std::mem::take(&mut replaced)).await;
        }
        let id = self.server.show(&note, replaced).await;
        if is_new && note.stay != Stay::Briefly {
            self.put_offers_last().await;
        }
        self.shown.insert(turn, Shown { note, id });
    }

    /// On GNOME an offer would keep all that came after it off the screen, approvals too.
    async fn put_offers_last(&mut self) {
        if self.offered.is_empty() || !self.server.is_gnome().await {
            return;
        }
        for (id, offer) in std::mem::take(&mut self.offered) {
            self.server.close(id).await;
            let id = self.server.show(&offer, 0).await;
            self.offered.insert(id, offer);
        }
    }

    async fn close(&mut self, turn: TurnId) {
        if let Some(shown) = self.shown.remove(&turn) {
            self.server.close(shown.id).await;
        }
    }

    /// Takes down a question that can no longer be answered.
    async fn close_stale_question(&mut self) {
        let is_stale = |id: &TurnId| {
            let has_ended = self
                .view
                .turn(*id)
                .is_none_or(|turn| turn.outcome.is_some());
            has_ended && !self.has_open_question(*id)
        };
        let stale: Vec<_> = self.shown.keys().copied().filter(is_stale).collect();
        for turn in stale {
            self.close(turn).await;
        }
    }

    async fn clicked(&mut self, id: u32, key: &str) -> Outcome {
        if key != TYPE_IT {
            return self.answer_approval(id, key).await;
        }
        let offer = self.offered.remove(&id);
        let Some(dictation) = offer.and_then(|offer| offer.waiting_text) else {
            return Ok(());
        };
        self.server.close(id).await;
        tokio::time::sleep(FOCUS_RETURNS).await;
        self.send(&Request::Run(dictation))
    }

    /// A click counts only on the notification that shows the waiting call, and answers only that
    /// call.
    async fn answer_approval(&self, id: u32, key: &str) -> Outcome {
        let shown = self.shown.values().find(|shown| shown.id == id && id != 0);
        let Some(approval) = shown.and_then(|shown| shown.note.approval.as_ref()) else {
            return Ok(());
        };
        let request = match key
            .split_once(':')
            .filter(|(_, call)| *call == approval.call)
        {
            Some(("approve", call)) => Request::Approve {
                call: Some(call.into()),
                scope: None,
            },
            Some(("deny", call)) => Request::Deny {
                call: Some(call.into()),
            },
            Some(("review", call)) => {
                if let Err(cause) = review::open(self.socket, call).await {
                    let body = format!("Run `sttctl review`. It could not be opened: {cause}");
                    tell("The call cannot be shown", &body).await;
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.send(&request)
    }

    fn send(&self, request: &Request) -> Outcome {
        let Ok(mut client) = Client::connect(self.socket) else {
            return Ok(());
        };
        match client.request(request) {
            Ok(_) => Ok(()),
            Err(error) => turn::tolerate(error),
        }
    }

    fn closed(&mut self, id: u32) {
        self.ringing.closed(id);
        self.offered.remove(&id);
        for shown in self.shown.values_mut() {
            if shown.id == id {
                shown.id = 0;
            }
        }
        for note in [&mut self.away_note, &mut self.ended_note] {
            if *note == id {
                *note = 0;
            }
        }
    }

    /// Forgets the ids when the server goes, because the next server reuses them for other
    /// programs' notifications. Approval requests are shown again when it comes.
    async fn server_changed(&mut self, present: bool) {
        self.ringing.server_changed(&self.server, present).await;
        if !present {
            output::note("sttctl: the notification server has gone; waiting for it");
            self.away_note = 0;
            self.ended_note = 0;
            self.offered.clear();
        }
        for shown in self.shown.values_mut() {
            if !present {
                shown.id = 0;
            } else if shown.id == 0 && shown.note.approval.is_some() {
                shown.id = self.server.show(&shown.note, 0).await;
            }
        }
    }

    async fn say_away(&mut self) {
        self.away_since = None;
        let note = Note {
            summary: "The voice assistant is not running".into(),
            body: "See: systemctl --user status stt-assistant".into(),
            ..Note::default()
        };
        self.away_note = self.server.show(&note, self.away_note).await;
    }
}
