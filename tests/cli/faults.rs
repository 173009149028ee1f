//! The hook under bad input, concurrency and sudden death.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::deeds::killed;
use crate::world::{BINARY, Ran, SLOWNESS, World, code};

#[test]
fn unreadable_and_foreign_payloads_end_quietly() {
    let world = World::new();
    let good = world.write_call("a.txt", "x").payload("PreToolUse", json!({}));
    let mut inputs: Vec<Vec<u8>> =
        ["", "null", "[]", "{}", "\u{feff}", &good.to_string()[..90], &"[".repeat(100_000), &"{\"a\":".repeat(100_000)]
            .map(Vec::from)
            .into();
    inputs.push((0..=255).cycle().take(70_000).chain([b'}']).collect());
    inputs.push(
        br#"{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"apply_patch","tool_input":"x"}"#.into(),
    );
    inputs.push(br#"{"toolName":"edit","toolArgs":"{}","timestamp":1}"#.into());
    for key in good.as_object().unwrap().keys() {
        for wrong in [json!(null), json!(7), json!([1]), json!({ "file_path": 1, "content": [] })] {
            for event in ["PreToolUse", "PostToolUseFailure", "Stop"] {
                let mut payload = good.clone();
                (payload["hook_event_name"], payload["tool_use_id"]) =
                    (json!(event), json!(format!("id{}", inputs.len())));
                payload[key] = wrong.clone();
                inputs.push(payload.to_string().into());
            }
        }
    }
    inputs.iter().for_each(|input| world.hook_bytes(input).silent());
    assert!(world.records().iter().any(|record| record["reason"] == "unreadable payload"));
}

#[test]
fn a_bom_stray_arguments_a_bare_call_and_an_open_pipe_are_all_served() {
    let world = World::new();
    let payload = || {
        format!(
            "\u{feff}{}\r\n",
            world.write_call(&format!("{}.txt", world.records().len()), "\0").payload("PreToolUse", json!({}))
        )
    };
    for args in [&["hook"][..], &["hook", "--what"], &[]] {
        Ran::of(world.command(BINARY).args(args), payload().as_bytes()).alarm("nul-bytes", 2);
    }
    for (input, status) in [(payload(), 2), ("{\"hook_event".into(), 0)] {
        let mut child =
            world.command(BINARY).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(input.as_bytes()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn a_payload_that_ends_in_a_brace_at_every_read_is_served() {
    let world = World::new();
    world.write("a.txt", &"}".repeat(2 << 20)).silent();
    assert_eq!(world.verdicts(), ["verified"]);
}

#[test]
#[cfg(unix)]
fn a_call_that_is_stuck_ends_at_the_deadline() {
    let world = World::new();
    // Nobody reads the reply, so writing it blocks, as a call on a dead mount would.
    let (_reader, mut full) = std::os::unix::net::UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 4096]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    world.configure("what = 1");
    let mut child =
        world.command(BINARY).stdin(Stdio::piped()).stdout(std::os::fd::OwnedFd::from(full)).spawn().unwrap();
    let payload = world.write_call("a.txt", "x").payload("PreToolUse", json!({}));
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
#[cfg(unix)]
fn a_target_that_cannot_be_checked_is_unverified_with_the_reason() {
    let world = World::new();
    assert!(world.command("mkfifo").arg("fifo").status().unwrap().success());
    std::os::unix::fs::symlink("loop", world.path("loop")).unwrap();
    File::create(world.path("huge")).unwrap().set_len(20 << 30).unwrap();
    for (name, reason) in [
        ("fifo", "not a regular file"),
        ("/dev/zero", "not a regular file"),
        (".", "not a regular file"),
        ("loop", "not a regular file"),
        ("huge", "larger than 64 MB"),
    ] {
        let call = world.write_call(name, "x");
        call.before().silent();
        call.after(json!({})).silent();
        let last = world.records().pop().unwrap();
        assert_eq!((&last["verdict"], &last["reason"]), (&json!("unverified"), &json!(reason)), "{name}");
    }
}

#[test]
fn ids_never_become_paths() {
    let mut world = World::new();
    (world.session, world.prompt, world.agent) = ("../../../../escaped".into(), "/../x".into(), Some("..".into()));
    let mut call = world.write_call("a.txt", "x\n");
    call.id = "../../../../../../escaped".into();
    call.before().silent();
    call.after(json!({})).alarm("lost", 2);
    assert!(walkdir::WalkDir::new(&world.root).into_iter().all(|entry| entry.unwrap().file_name() != "escaped"));
}

#[test]
fn a_path_stays_text_in_a_message_and_in_a_suggested_command() {
    let world = World::new();
    let name = if cfg!(windows) { "a b'$(ni x)’; ni x;\u{202e}`n.txt" } else { "a b'$(touch x)\n\u{1b}[31m.txt" };
    world.write(name, "work\n").silent();
    fs::remove_file(world.path(name)).unwrap();
    let shown = world.stop("").shown();
    assert!(!shown.contains(char::is_control) && !shown.contains('\u{202e}'), "{shown:?}");
    let command = shown.split_once("hookguard restore").unwrap().1;
    assert_eq!(world.paste(&format!("hookguard restore{command}")).status, 0);
    assert!(world.text(name) == "work\n" && !world.path("x").exists());
}

#[test]
fn sixteen_writers_lose_nothing_and_a_torn_line_costs_only_itself() {
    let world = World::new();
    thread::scope(|scope| {
        for writer in 0..16 {
            let world = &world;
            scope.spawn(move || {
                for name in (0..5).map(|n| format!("{writer}-{n}.txt")) {
                    let call = world.write_call(&name, "x\n").by(&format!("agent-{writer}"));
                    call.before().silent();
                    world.put(&name, "x\n");
                    call.after(json!({})).silent();
                }
            });
        }
    });
    assert_eq!((world.records().len(), world.verdicts()), (160, vec!["verified".to_owned(); 80]));
    let log = fs::read_dir(world.state().join("log")).unwrap().next().unwrap().unwrap().path();
    let mut log = File::options().read(true).append(true).open(log).unwrap();
    log.write_all(b"{\"v\":1,\"at\":\"20").unwrap();
    // Nor does a lock that is never released stop a record.
    assert!(hookguard::store::lock(&log, Duration::ZERO));
    world.write("last.txt", "x\n").silent();
    let report = world.run(&["report", "--json"]).json();
    assert_eq!((&report["verdicts"]["verified"], &report["damaged_lines"]), (&json!(81), &json!(1)));
}

#[test]
fn registered_twice_it_logs_and_speaks_once_and_a_block_still_blocks() {
    let world = World::new();
    let twice = |payload: Value| {
        thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| world.hook(&payload))).map(|twin| twin.join().unwrap()))
    };
    let speakers = |replies: &[Ran; 2]| replies.iter().filter(|reply| !reply.shown().is_empty()).count();
    world.put("a.js", "const x = 1;\n");

    let blocked = twice(world.edit_call("a.js", "const ", "let").payload("PreToolUse", json!({})));
    assert!(
        speakers(&blocked) == 1 && blocked.iter().any(|reply| reply.status == 2 && reply.err.contains("fused-words")),
        "{blocked:?}"
    );
    let call = world.edit_call("a.js", "const ", "let");
    twice(call.payload("PreToolUse", json!({}))).iter().for_each(Ran::silent);
    assert_eq!(speakers(&twice(call.payload("PostToolUse", json!({ "tool_response": {} })))), 1);
    world.write("new.txt", "x\n").silent();
    fs::remove_file(world.path("new.txt")).unwrap();
    assert_eq!(speakers(&twice(world.payload("Stop", json!({})))), 1);
    assert_eq!(world.verdicts(), ["blocked", "lost", "verified", "reverted"]);
}

#[test]
fn a_thousand_kills_damage_nothing() {
    let world = World::new();
    let settings = world.home.join(".claude/settings.json");
    fs::create_dir(settings.parent().unwrap()).unwrap();
    fs::write(&settings, "{ \"model\": \"x\" }\n").unwrap();
    let session = |number: u64| {
        let (name, mut finished, mut kills) = (format!("{number}.py"), Vec::new(), 0);
        // The delays follow how long each command takes here, so that about half of the runs are cut short.
        let mut delays = [500 * u64::from(SLOWNESS); 4];
        let mut attempt = |slot: usize, args: &[&str], input: &str| {
            let spread = (kills * 7919 + number * 31) % 100 + 50;
            let survived = killed(&world, args, input, Duration::from_micros(delays[slot] * spread / 100)).is_some();
            delays[slot] = if survived { delays[slot] * 4 / 5 } else { delays[slot] * 11 / 10 + 20 };
            kills += u64::from(!survived);
            (survived, kills)
        };
        for round in 0.. {
            let (old, new) = (format!("# {round}\n{}", code(200)), format!("# {round}!\n{}", code(200)));
            world.put(&name, &old);
            let call = world.edit_call(&name, &format!("# {round}"), &format!("# {round}!"));
            let payload = |event: &str| {
                call.payload(event, json!({ "tool_response": { "originalFile": old } }))
                    .to_string()
                    .replace("session-1", &format!("s{number}"))
            };
            attempt(0, &["hook"], &payload("PreToolUse"));
            world.put(&name, &new);
            finished.extend(attempt(1, &["hook"], &payload("PostToolUse")).0.then(|| call.id.clone()));
            attempt(2, &["restore", &call.id], "");
            let left = world.text(&name);
            assert!(
                [old, new].contains(&left),
                "{}: {left:.20}\n{}",
                call.id,
                world.run(&["log", "--json", &name]).out
            );
            let (_, kills) = attempt(3, &[if round % 2 == 0 { "install" } else { "uninstall" }], "");
            assert_eq!(serde_json::from_slice::<Value>(&fs::read(&settings).unwrap()).unwrap()["model"], "x");
            if kills >= 250 / u64::from(SLOWNESS) && !finished.is_empty() {
                break;
            }
        }
        finished
    };
    let finished = thread::scope(|scope| {
        [0, 1, 2, 3].map(|number| scope.spawn(move || session(number))).map(|run| run.join().unwrap())
    })
    .concat();
    let log = world.run(&["log", "--json", "--verdict", "verified"]).out;
    assert!(finished.iter().all(|id| log.contains(id)));
    world.write("after.txt", "x\n").silent();
    assert_eq!(world.run(&["install"]).status, 0);
}
