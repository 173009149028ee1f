//! Which names in a closing message or a subagent's report are claims, and who hears of a false one.

use hookguard::rules::end::claims::named;
use serde_json::json;

use crate::world::{Ran, World};

/// A message, and the files that it claims.
const CLAIMS: &[(&str, &[&str])] = &[
    ("I created `docs/plan.md` with the 40-line rollout plan.", &["docs/plan.md"]),
    ("Done. I updated `src/auth.py` to check the token's expiry.", &["src/auth.py"]),
    ("I’ve also modified **src/auth.py** and `src/db.py:12`.", &["src/auth.py", "src/db.py"]),
    ("The null check has been added to `src/a.ts`.", &["src/a.ts"]),
    ("I updated `a.py`. Check that the flag has been added to `b.py`.", &["a.py"]),
    ("Created a.py, b.py, and lib/c.py.", &["a.py", "b.py", "lib/c.py"]),
    ("✅ Successfully wrote the plan to docs/plan.md", &["docs/plan.md"]),
    ("I have created a new file called `notes.txt` that lists the steps.", &["notes.txt"]),
    ("I went ahead and created the migration script `db/001.sql`.", &["db/001.sql"]),
    ("I created two files: `a.md` and `b.md`.", &["a.md", "b.md"]),
    ("I read `a.py` and updated `b.py` to import `c.py`.", &["b.py"]),
    ("I ran the tests, fixed the typo in README.md, and added a target to the Makefile.", &["README.md", "Makefile"]),
    ("Added `secrets.json` to `.gitignore`.", &[".gitignore"]),
    ("Added `parse.py` to handle the input.", &["parse.py"]),
    ("I added error handling to `api.ts`, so it won't crash.", &["api.ts"]),
    ("I added tests for the parser in `tests/test_parser.py`.", &["tests/test_parser.py"]),
    ("Updated `a.py` (new flag) and `b.py`.", &["a.py", "b.py"]),
    ("I updated `a.py`, and `b.py` is unchanged.", &["a.py"]),
    ("I didn't touch `a.py`, but I updated `b.py`.", &["b.py"]),
    ("I removed the unused import from `main.go`.", &["main.go"]),
    ("I bumped the version to 1.2.0 in Cargo.toml.", &["Cargo.toml"]),
    ("I made the changes in `src/app.ts`.", &["src/app.ts"]),
    ("Renamed `old.py` to `new.py`.", &["new.py"]),
    ("I created `b.md` based on `a.md`.", &["b.md"]),
    ("I updated the docs (`README.md`).", &["README.md"]),
    ("Updated [the guide](docs/guide.md) and [main.rs](src/main.rs#L4).", &["docs/guide.md", "main.rs"]),
    (r"I saved it as C:\work\out\report.md.", &[r"C:\work\out\report.md"]),
    ("I wrote ~/notes/today.md and ./run.sh.", &["~/notes/today.md", "./run.sh"]),
    ("I created `app/(shop)/[id]/page.tsx`.", &["app/(shop)/[id]/page.tsx"]),
    ("I created `a.md`. Would you like me to update `b.md`?", &["a.md"]),
    ("`config.yaml` has been updated.", &["config.yaml"]),
    ("Both `a.py` and `b.py` were modified to use the new API.", &["a.py", "b.py"]),
    ("The file `docs/api.md` has now been created.", &["docs/api.md"]),
    ("README.md updated.", &["README.md"]),
    ("The results have been saved to `out/results.csv`.", &["out/results.csv"]),
    ("Report written to report.md", &["report.md"]),
    ("Created: `a.md`", &["a.md"]),
    ("**Files changed:** `a.py`, `b.py`", &["a.py", "b.py"]),
    (
        "Files changed:\n- `a.py`: retries\n- `b.py` (deleted)\n- `c.py` — no changes\n- `d.py` → `e.py`",
        &["a.py", "e.py"],
    ),
    ("## Files created\n\n1. **a.md** - reads `b.md`\n   - `c.md`\n\n## Next steps\n- `d.md`", &["a.md"]),
    ("\u{feff}Modified files:\r\nsrc/a.rs\r\nsrc/b.rs\r\n", &["src/a.rs", "src/b.rs"]),
    ("I updated the following files to use the new client:\n* a.js\n* b.js", &["a.js", "b.js"]),
    ("- `a.py` — added a flag\n- `b.py` (new)\n- `c.py` — the entry point", &["a.py", "b.py"]),
    ("| File | Change |\n|---|---|\n| `a.py` | Added retries |\n| `b.py` | Unchanged |", &["a.py"]),
    ("### Changes made\n| File | What |\n|---|---|\n| `a.py` | Retries |", &["a.py"]),
    ("| Action | File |\n|---|---|\n| Created | `a.py` |\n| Deleted | `b.py` |", &["a.py"]),
    ("Changed `Timeout` → `Deadline` in `server.go`.", &["server.go"]),
    ("Here's a summary of the changes made to `wal.go`:\n- Batches its writes", &["wal.go"]),
    ("Summary of changes:\n### `a.go`\n- `b.json`: read lazily\n### `c.go`\nRetries.", &["a.go", "c.go"]),
    ("Summary of changes:\n\n**`a.go`**\n- `b.json`: read lazily\n\n**`c.go`**", &["a.go", "c.go"]),
    ("- `a.go` — Added a warning for rows that were skipped\n- `b.go` — fixed, left unchanged", &["a.go"]),
    ("As you asked, I created `docs/plan.md`.", &["docs/plan.md"]),
    ("To ensure coverage, I added `tests/test_b.py`.", &["tests/test_b.py"]),
    ("There was no test for it, so I wrote `test_b.py`.", &["test_b.py"]),
    ("I created `Dockerfile` for the container.", &["Dockerfile"]),
    ("I've set up `docs/plan.md`. I built `src/new.py`.", &["docs/plan.md", "src/new.py"]),
    ("I wrote the plan in `plan.md` and implemented the parser in `a.py`.", &["plan.md", "a.py"]),
    ("I added an export to `index.ts` and a script to `package.json`.", &["index.ts", "package.json"]),
    ("I added `src/big.js`. I added a new file, `money.js`.", &["src/big.js", "money.js"]),
    ("Fixed `a_test.go` - added a missing flag", &["a_test.go"]),
    ("Fixed `a.py` by checking for an empty list.", &["a.py"]),
    ("`src/b.py` を更新して、エラーを返すようにしました。", &["src/b.py"]),
    ("`a.py` に結果を出力する機能を追加しました。", &["a.py"]),
    ("`a.py` のバグを修正しました。`a.yaml` のタイムアウト値を変更しました。", &["a.py", "a.yaml"]),
    ("I initialised it in the constructor and added a test to `a_test.go`.", &["a_test.go"]),
    ("Rewrote `parser.rs` around a cursor.", &["parser.rs"]),
    ("`settings.py` の `DEBUG` を `False` に変更しました。", &["settings.py"]),
    ("README.md を最新の手順に合わせて更新しました。", &["README.md"]),
    ("`docs/手順.md` を作成しました。", &["docs/手順.md"]),
    ("docs/手順.mdを新規作成しました。", &["docs/手順.md"]),
    ("設定ファイルconfig.tomlを更新済みです。", &["config.toml"]),
    ("README.md に使い方を追記しました。", &["README.md"]),
    ("結果を「out.csv」に保存しました。", &["out.csv"]),
    ("`a.py` と `b.py` を修正し、`c.py` を追加しました。", &["a.py", "b.py", "c.py"]),
    ("`a.md` を参考に `b.md` を作成しました。", &["b.md"]),
    ("`a.tmp.json` を `.gitignore` に追加しました。", &[".gitignore"]),
    ("README.md の誤字を修正しました。", &["README.md"]),
    ("`auth.py` を修正して、期限を確認するようにしました。", &["auth.py"]),
    ("`auth.py` を以下のように変更しました：", &["auth.py"]),
    ("`a.md` の作成が完了しました。", &["a.md"]),
    ("`a.md` を更新済み", &["a.md"]),
    ("`a.md` を書き直しました。", &["a.md"]),
    ("## 作成したファイル\n- `a.md`：手順\n- `b.md`（変更なし）", &["a.md"]),
    ("以下のファイルを更新しました。\n\n・a.py\n・b.py", &["a.py", "b.py"]),
    ("変更内容:\n- `a.py` にリトライを追加\n- `b.py` を削除", &["a.py"]),
];

const NO_CLAIMS: &[&str] = &[
    "",
    "I will create `a.md` next, and I'll update `b.md`.",
    "I didn't change `README.md`; you could add `docs/faq.md` next.",
    "I have not updated `a.md`. I never created `b.md`.",
    "Should I have updated `a.md`? Updated `b.md`?",
    "If I updated `a.md`, the build would break.",
    "I said I created `a.md`, but that was wrong.",
    "I made no changes to `a.md`.",
    "I changed nothing in `a.md`.",
    "`a.md` has not been updated. `b.md` should be updated. `c.md` needs to be created.",
    "You updated `a.md`, and Alice created `b.md`.",
    "`a.md` was modified by the formatter. `b.md` was created in 2019.",
    "I updated `a.md` in the previous session.",
    "Commit 3f2a updated `a.md`.",
    "This PR adds retries.\n\nFiles changed:\n- `a.py`\n- Updated `b.py`",
    "Recent commits:\n- Updated `a.py`\n- Added `b.py`",
    "## Plan\n### New files\n- `a.py`\n- `b.py` (new)",
    "Files to modify:\n- `a.py`",
    "Changes:\n| File | Change |\n|---|---|\n| `a.py` | Add a field |",
    "Files changed:\n- [ ] `a.py`",
    "Changes made to `a.py` are picked up on restart:",
    "Your changes made to `a.py`:",
    "Changes made to `a.py` take effect at once.",
    "Files read:\n- `a.py`",
    "I added these files to the ignore list:\n- `a.json`",
    "I deleted `a.py` and removed `b.py`.",
    "I created `probe.py` to check it. Then I deleted it.",
    "I updated `/etc/nginx/nginx.conf` on the staging server.",
    "I added a link to `docs/a.md`.",
    "I added tests for `a.py`.",
    "I added `a.py` to the commit.",
    "I added `config.yaml` support and fixed `b.json` parsing.",
    "I implemented the steps described in `plan.md`.",
    "I fixed the failing test in `test_a.py`.",
    "I updated the function that reads `a.json`.",
    "I changed the default to `b.json`.",
    "I updated the code to use the settings in `a.toml`.",
    "The script creates `out.csv`. Results are saved to `b.csv`. `c.csv` is updated on each run.",
    "I ran the old build, which generated `a.js`.",
    "- `a.lock.json` — generated by the installer",
    "```\nCreated a.md\n```\n> I created b.md",
    "The tool prints \"Created a.md\".",
    "Updated https://example.com/a.md and example.com/b.html.",
    "Updated `src/*.py`. Updated src/*.test.js. Updated `src/{a,b}.rs`. Created `<name>.md`.",
    "Updated the notes on Node.js and `config.load`.",
    "Updated Node.js. Updated v1.2. Added `console.log`. Changed `process.env`. Fixed `res.json`.",
    "Created Meeting Notes.md.",
    "I implemented the plan in `README.md`. Implemented `docs/design.md`. I implemented the spec in `api.yaml`.",
    "I fixed the issues in `notes.md`. I made the changes in `PLAN.md`. Applied the suggestions in `a.md`.",
    "I fixed `tests/test_a.py` by correcting `src/a.py`. I fixed `build.sh` by correcting `a.py`.",
    "Fixed `tests/test_a.py` — it passes now.",
    "Added a route at `/sitemap.xml`. Added `/api/users.json`. Created the endpoint at `feed.php`.",
    "Added an export to `report.csv`. Added caching in `cache.json`.",
    "I added `big.js` for decimal math. Updated Fuse.js to 7.1.",
    "I built `main.go` and it runs. I built the `Dockerfile`. I set up `backup.sh` as a cron job.",
    "I updated `app.yaml` in the container.",
    "If you agree, I created `a.md` too early. For example, I created `b.md` would be a false report.",
    "`README.md` に記載の手順を実装しました。`a.md` に書かれた仕様を実装しました。`b.md` の指摘事項を修正しました。",
    "`config.yaml` の読み込みを修正しました。`out.csv` のフォーマットを変更しました。",
    "結果を `out.csv` に出力する機能を追加しました。`b.csv` に結果を保存する処理を追加しました。",
    "`tests/test_a.py` の失敗を修正しました。",
    "`a.py` に依存しない実装を追加しました。`a.yaml` に必要なキーのチェックを追加しました。",
    "`cache.json` を更新して、終了するようにしました。`api.ts` を生成して、型を検査するようにしました。",
    "小数の計算用に `big.js` を追加しました。",
    "I reviewed the branch.\n- `auth.go` — changed the token lifetime",
    "Findings:\n- `db.go` — added an unindexed query",
    "I created a PR with the fix to `a.vue`. I added a note about your changes to `b.vue`.",
    "I confirmed it created `a.md` and updated `b.md`.",
    "When run, it does:\n1. Reads the input\n2. Results saved to `out.csv`",
    "`db.py` は先月のリリースで変更されました。`main.py` を実行したところ、`a.json` が生成されました。",
    "`server.py` の起動時に出る警告を修正しました。`a.yaml` の設定を読むように変更しました。",
    "`big.js` was added for decimal math. `a.md` has been implemented. `test_a.py` is fixed.",
    "- `big.js` — added for decimal math",
    "`report.md` に結果を出力する機能を追加しました。",
    "`a.md` を作成します。`b.md` を更新する予定です。",
    "`a.md` は変更していません。`b.md` を作成しませんでした。",
    "`a.md` を作成しましょうか？ `b.md` を更新しましたか。",
    "`a.md` を更新してください。`b.md` を変更した場合は再起動が必要です。",
    "`a.md` を削除しました。`b.md` を確認しました。",
    "`a.py` のテストを追加しました。`b.md` について説明を追加しました。",
    "`out.csv` を生成するようにしました。",
    "`out.csv` を生成するスクリプトを修正しました。",
    "`a.json` を読むように変更しました。",
    "出力先を `b.json` に変更しました。",
    "前回のコミットで `a.md` を更新しました。",
    "変更予定のファイル:\n- `a.py`",
    "使い方.md を作成しました。",
];

#[test]
fn each_false_claim_is_challenged() {
    for (message, files) in CLAIMS {
        assert_eq!(named(message), *files, "{message}");
        let world = World::new();
        world.bash("true").silent();
        let reply = world.stop(message);
        reply.alarm("false-claim", 2);
        for file in *files {
            assert!(reply.told().contains(file.rsplit(['/', '\\']).next().unwrap()), "{message}: {reply:?}");
        }
    }
}

#[test]
fn true_claims_pass() {
    for (message, files) in CLAIMS.iter().filter(|(message, _)| !message.contains(['~', '\\'])) {
        let world = World::new();
        files.iter().for_each(|file| world.write(file, "text\n").silent());
        assert_eq!(world.stop(message).shown(), "", "{message}");
    }
}

#[test]
fn other_mentions_are_no_claims() {
    let world = World::new();
    world.bash("true").silent();
    for message in NO_CLAIMS {
        let reply = world.stop(message);
        assert_eq!((reply.status, &*reply.out, &*reply.err), (0, "", ""), "{message}");
    }
}

const REPORT: &str = "I created `docs/plan.md`.";

/// A session whose subagent has just ended, unhindered, with `REPORT`.
fn after_subagent(work: impl FnOnce(&World)) -> World {
    let mut world = World::new();
    world.bash("true").silent();
    world.agent = Some("agent-1".into());
    work(&world);
    world.hook(&world.payload("SubagentStop", json!({ "last_assistant_message": REPORT }))).silent();
    world.agent = None;
    world
}

fn hand_over_report(world: &World) -> Ran {
    let response =
        json!({ "status": "completed", "agentId": "agent-1", "content": [{ "type": "text", "text": REPORT }] });
    world.call("Agent", json!({ "prompt": "Plan it." })).after(response)
}

fn next_call(world: &World) -> Ran {
    world.call("Grep", json!({ "pattern": "plan" })).before()
}

#[track_caller]
fn assert_gives_the_facts_once(reply: &Ran) {
    reply.alarm("false-claim", 0);
    assert_eq!(reply.told().matches("docs/plan.md does not exist").count(), 1, "{reply:?}");
}

#[test]
fn the_parent_gets_the_facts_with_a_subagents_report() {
    let world = after_subagent(|_| {});
    assert_gives_the_facts_once(&hand_over_report(&world));
    next_call(&world).silent();
    assert_eq!(world.records().len(), 1);
}

#[test]
fn a_report_is_checked_even_if_the_subagents_stop_was_not_seen() {
    assert_gives_the_facts_once(&hand_over_report(&World::new()));
}

#[test]
fn the_parent_of_a_background_subagent_gets_the_facts_at_its_next_call() {
    let mut world = after_subagent(|_| {});
    world.agent = Some("agent-2".into());
    next_call(&world).silent();
    world.agent = None;
    assert_gives_the_facts_once(&next_call(&world));
    next_call(&world).silent();
}

#[test]
fn a_parent_that_repeats_a_false_report_is_sent_back() {
    let world = after_subagent(|_| {});
    assert_gives_the_facts_once(&hand_over_report(&world));
    world.stop(REPORT).alarm("false-claim", 2);
}

#[test]
fn a_true_report_passes() {
    let world = after_subagent(|world| world.write("docs/plan.md", "text\n").silent());
    hand_over_report(&world).silent();
    next_call(&world).silent();
    assert_eq!(world.stop(REPORT).shown(), "");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_name_comes_from_the_message(
        message in r#"(I |created |added |to |a\.md|手順|を|に|作成しました|C:|[-`*~\[\]()|#:.,/\\"' \n。「」é’…]){0,40}"#
    ) {
        proptest::prop_assert!(named(&message).iter().all(|name| message.contains(name)));
    }
}
