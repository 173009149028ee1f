//! ruff, Prettier, ESLint and gofmt as hooks that follow edits.
//!
//! With `ruff`, `prettier`, `eslint` and `gofmt` on PATH: `cargo test --test cli fixers::real -- --ignored`.

use std::thread;

use serde_json::json;

use crate::world::{Ran, World};

/// An old-fashioned file, a hook that rewrites much of it, and an edit in the same style.
struct Sample {
    name: &'static str,
    hook: &'static str,
    head: &'static str,
    /// Repeated to make the file's body, with a number for each `#`.
    part: &'static str,
    old: &'static str,
    new: &'static str,
    /// The hook changes words of the new text, and not only its layout.
    is_rewritten: bool,
}

const SAMPLES: [Sample; 4] = [
    Sample {
        name: "a.py",
        hook: "ruff check -q --fix --unsafe-fixes --select F,I,UP,SIM,C4 a.py; ruff format -q a.py",
        head: "import sys, os\nimport json\nfrom typing import List, Optional\nLIMIT=1\n",
        part: "class Job#(object):\n  def run(self, a: Optional[List[int]]):\n    return '%s-#' % (os.sep,)\n",
        old: "LIMIT=1",
        new: "LIMIT=dict([(n, n) for n in range(3)])",
        is_rewritten: true,
    },
    Sample {
        name: "a.ts",
        hook: "prettier --write a.ts",
        head: "import {go} from './go'\nconst limit=1\n",
        part: "export const job# = items => items.map(x=>go(x,{'id':#})).filter(Boolean)\n",
        old: "limit=1",
        new: "limit=go('a long first argument of the call','a long second argument of the call','and a third')",
        is_rewritten: false,
    },
    Sample {
        name: "a.js",
        hook: "eslint --fix --no-config-lookup --rule '{no-var: 2, prefer-const: 2, prefer-template: 2, curly: 2}' a.js",
        head: "var limit = 1;\n",
        part: "export function job#(a) {\n  var name = 'job' + a;\n  if (a > limit) return name;\n  return #;\n}\n",
        old: "limit = 1",
        new: "limit = 'up to ' + Math.PI",
        is_rewritten: true,
    },
    Sample {
        name: "a.go",
        hook: "gofmt -s -w a.go",
        head: "package a\nimport (\n\"os\"\n\"fmt\"\n)\nvar limit=1\n",
        part: "func job#(a []int) { if (len(a)>#) { fmt.Println(a[1:len(a)],os.Args); } }\n",
        old: "limit=1",
        new: "limit=[][]int{[]int{1},[]int{2}}",
        is_rewritten: true,
    },
];

impl Sample {
    fn text(&self, parts: impl Iterator<Item = usize>) -> String {
        parts.fold(self.head.to_owned(), |text, number| text + &self.part.replace('#', &number.to_string()))
    }

    fn edited(&self, parts: impl Iterator<Item = usize>) -> String {
        self.text(parts).replacen(self.old, self.new, 1)
    }

    fn world(&self) -> World {
        let mut world = World::new();
        world.env.push(("PATH", std::env::var("PATH").unwrap()));
        let group = json!({ "matcher": "Edit|Write", "hooks": [{ "type": "command", "command": self.hook }] });
        world.put(".claude/settings.json", json!({ "hooks": { "PostToolUse": [group] } }).to_string());
        world.put(self.name, self.text(0..40));
        world
    }

    #[track_caller]
    fn run_hook(&self, world: &World) {
        let ran = world.sh(self.hook);
        assert!(!ran.err.contains("not found"), "{ran:?}");
    }

    /// Plays the edit with `landed` as its result. The hook is done before hookguard looks.
    fn play(&self, landed: &str) -> (World, Ran) {
        let world = self.world();
        let call = world.edit_call(self.name, self.old, self.new);
        call.before().silent();
        world.put(self.name, landed);
        self.run_hook(&world);
        let reply = call.after(json!({ "originalFile": self.text(0..40) }));
        (world, reply)
    }
}

#[test]
#[ignore = "needs ruff, Prettier, ESLint and gofmt"]
fn what_they_rewrite_is_a_receipt_at_most() {
    for sample in SAMPLES {
        let (world, reply) = sample.play(&sample.edited(0..40));
        reply.calm();
        assert_eq!(world.verdicts(), ["altered"], "{}", sample.name);
        assert_eq!(reply.told().contains("part of the new text at line"), sample.is_rewritten, "{reply:?}");
    }
}

#[test]
#[ignore = "needs ruff, Prettier, ESLint and gofmt"]
fn they_may_run_beside_the_hook_as_the_client_has_it() {
    for sample in SAMPLES {
        let world = sample.world();
        let call = world.edit_call(sample.name, sample.old, sample.new);
        call.before().silent();
        world.put(sample.name, sample.edited(0..40));
        thread::scope(|scope| {
            scope.spawn(|| sample.run_hook(&world));
            call.after(json!({ "originalFile": sample.text(0..40) })).calm();
        });
        assert_ne!(world.text(sample.name), sample.edited(0..40));
        world.bash("true").calm();
        world.stop("").calm();
    }
}

#[test]
#[ignore = "needs ruff, Prettier, ESLint and gofmt"]
fn they_hide_neither_wreckage_nor_a_missing_change() {
    for sample in SAMPLES {
        let whole = sample.edited(0..40);
        let wrecks = [
            String::new(),
            whole[..whole.len() / 2].to_owned(),
            sample.edited(0..30),
            sample.edited((0..5).chain(30..40)),
            whole.clone() + "\0\0\0",
        ];
        for wreck in wrecks {
            sample.play(&wreck).1.alarm("corrupt", 2);
        }
        let (_, reply) = sample.play(&sample.text(0..40));
        assert!(reply.told().contains(sample.name), "{reply:?}");
    }
}
