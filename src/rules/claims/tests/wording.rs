//! Which messages state what.

use crate::rules::claims::{Act, Statement, statements};

const CREATED: &[(&str, &[&str])] = &[
    ("I created `docs/plan.md` with the 40-line rollout plan.", &["docs/plan.md"]),
    ("I've saved the report to out/report.md", &["out/report.md"]),
    ("Backed up the config to `config.bak`", &["config.bak"]),
    ("I backed up `config.yml` to `config.yml.bak` before editing.", &["config.yml.bak"]),
    ("I’ve made a backup at **db/dump.sql**.", &["db/dump.sql"]),
    ("Created `x.py`.", &["x.py"]),
    (r"I saved it to C:\Users\Jo Smith\my notes.md.", &[r"C:\Users\Jo Smith\my notes.md"]),
    (r"Created D:\OneDrive - Big Co\a.md and b.md", &[r"D:\OneDrive - Big Co\a.md", "b.md"]),
    ("Created /Users/jo/Library/Application Support/x/a.json", &["/Users/jo/Library/Application Support/x/a.json"]),
    (r"I created `C:\Users\jo.smith/a b.md`.", &[r"C:\Users\jo.smith/a b.md"]),
    (r"I created C:\out and wrote src\a.md.", &[r"src\a.md"]),
    ("Done — created a.py, b.py, and lib/c.py.", &["a.py", "b.py", "lib/c.py"]),
    ("✅ Successfully wrote the plan to docs/plan.md", &["docs/plan.md"]),
    ("I have created a new file called `notes.txt` that lists the steps.", &["notes.txt"]),
    ("I read `a.md` and created the [b.md](docs/b.md) file.", &["b.md"]),
    ("I created `a.md`. Would you like me to update `b.md`?", &["a.md"]),
    ("I created `a.py` and deleted `b.py`.", &["a.py"]),
    ("This PR needs notes, so I created `a.md`.", &["a.md"]),
    ("The file `docs/api.md` has now been created.", &["docs/api.md"]),
    ("The results have been saved to `out/results.parquet`.", &["out/results.parquet"]),
    ("Report written to report.md", &["report.md"]),
    ("- Created `docs/plan.md` with the plan", &["docs/plan.md"]),
    ("I created the following files:\n- `a.py`\n  - `b.json`\n- `c.py`: the tests", &["a.py", "c.py"]),
    ("\u{feff}## Files created\r\n\r\n1. **a.md** - reads `b.md`\r\n\r\n## Next\r\n- `d.md`", &["a.md"]),
    ("```\nCreated a.md\n```\nCreated b.md", &["b.md"]),
    ("I created `My Notes/plan v2.md`.", &["My Notes/plan v2.md"]),
    (r#"I saved it to "C:\Users\Jo Ann\report.md"."#, &[r"C:\Users\Jo Ann\report.md"]),
    (r"I saved it as C:\work\report.md.", &[r"C:\work\report.md"]),
    ("I wrote /c/work/a.md, ~/b.md and ./run.sh.", &["/c/work/a.md", "~/b.md", "./run.sh"]),
    ("I created `app/(shop)/[id]/page.tsx`.", &["app/(shop)/[id]/page.tsx"]),
    ("`docs/手順.md` を作成しました。", &["docs/手順.md"]),
    ("docs/手順.mdを新規作成しました。", &["docs/手順.md"]),
    ("結果を「out.csv」に保存しました。", &["out.csv"]),
    ("設定を `config.bak` にバックアップしました。", &["config.bak"]),
    ("`a.md` を参考に `b.md` というファイルを作成しました。", &["b.md"]),
    ("`a.md` と `b.md` の作成が完了しました。", &["a.md", "b.md"]),
    ("## 作成したファイル\n- `a.md`：手順\n- `b.md`（変更なし）", &["a.md"]),
];

const CHANGED: &[(&str, &[&str])] = &[
    ("Done. I updated `src/auth.py` to check the token's expiry.", &["src/auth.py"]),
    ("I also modified `src/auth.py` and `src/db.py:12`.", &["src/auth.py", "src/db.py"]),
    ("I updated `a.py` so that expired tokens are rejected. No other files were changed.", &["a.py"]),
    ("I didn't touch `a.py`, but I updated `b.py` to import `c.py`.", &["b.py"]),
    (r"Updated `src\auth.py`. Updated `src\auth.py`.", &[r"src\auth.py"]),
    ("`config.yaml` has been updated. README.md updated.", &["config.yaml", "README.md"]),
    ("**Files changed:** `a.py`, `b.py`", &["a.py", "b.py"]),
    ("Files changed:\n- `a.py`: retries\n- `b.py` (deleted)\n- `c.py` — no changes", &["a.py"]),
    ("`auth.py` を修正して、期限を確認するようにしました。", &["auth.py"]),
    ("`a.py` を修正し、`b.py` を更新しました。", &["a.py", "b.py"]),
    ("`a.md` を更新済み", &["a.md"]),
    ("以下のファイルを更新しました。\n\n・a.py\n・b.py", &["a.py", "b.py"]),
];

const CHANGED_WITHIN: &[(&str, &[&str])] = &[
    ("I added error handling to `api.ts`, so it won't crash.", &["api.ts"]),
    ("I ran the tests, fixed the typo in README.md, and added a target to the Makefile.", &["README.md", "Makefile"]),
    ("Added `build/out.json` to `.gitignore`.", &[".gitignore"]),
    ("I removed the unused import from `main.go`.", &["main.go"]),
    ("- `a.py` — added a flag\n- `b.py` — the entry point", &["a.py"]),
    ("README.md に使い方を追記しました。", &["README.md"]),
    ("`a.py` のバグを修正しました。", &["a.py"]),
    ("`a.py` を、期限を確認するように修正しました。", &["a.py"]),
];

const NOT_SAID_AS_DONE: &[&str] = &[
    "",
    "I will create `a.md` next, and I'll update `b.md`.",
    "I have not updated `a.md`. I never created `b.md`. I made no changes to `c.md`.",
    "Should I have updated `a.md`? Updated `b.md`?",
    "If I updated `a.md`, the build would break. I would have created `b.md`.",
    "`a.md` has not been updated. `b.md` should be updated.",
    "Check that the report has been saved to `a.md`.",
    "Files to modify:\n- `a.py`",
    "- [ ] Created `a.py`",
    "~~~\nI created a.md\n~~~\n> I created b.md",
    "The tool prints \"Created a.md\".",
    "`a.md` を作成します。`b.md` を更新する予定です。",
    "`a.md` は変更していません。`b.md` を作成しませんでした。",
    "`a.md` を作成しましょうか？ `b.md` を更新しましたか。",
    "`a.md` を更新してください。`b.md` を作成済みの場合は不要です。",
];

const OTHER_WORK: &[&str] = &[
    "You updated `a.md`, and Alice created `b.md`.",
    "`a.md` has been modified by the formatter. `b.md` was created in 2019.",
    "I updated `a.md` in the previous session.",
    "I updated `/etc/nginx/nginx.conf` on the staging server.",
    "I added a field to `job.json` in the example.",
    "This PR adds retries. Updated `b.py`.",
    "- Updated `a.py`\n- Added `b.py`\n\nThat is all there is in the commit.",
    "## Plan\n### Files created\n- `a.py`",
    "I confirmed it created `a.md` and updated `b.md`.",
    "The script creates `out.csv`. Results are saved to `b.csv`.",
    "When run:\n1. Reads the input\n2. Results saved to `out.csv`",
    "Files created at runtime:\n- `a.json`",
    "I wrote a script that saves to `a.csv`. I wrote code saving results to `b.csv`.",
    "前回のコミットで `a.md` を更新しました。",
    "結果を `out.csv` に保存する処理を作成しました。",
    "`out.csv` を生成し、終了するようにしました。",
];

const MENTIONS: &[&str] = &[
    "I added a link to `docs/a.md`. I wrote a test for `a.py`. I added `config.yaml` support.",
    "Created /tmp/out - a.md is next. Created /tmp/out → b.md is next.",
    "I changed the default to `b.json`. Changed `a/old.md` to `a/new.md`.",
    "Updated https://example.com/a.md. Updated example.com/b.html. Added `/sitemap.xml`.",
    "Updated `src/*.py`. Updated `src/{a,b}.rs`. Created `<name>.md`. Added `tar -xf a.gz`.",
    "Updated Node.js. Updated v1.2. Added `console.log`. Changed `process.env`.",
    "Created Meeting Notes.md.",
    "`a.md` をベースに作成しました。出力先を `b.json` に変更しました。",
    "使い方.md を作成しました。手順書v2.md を作成しました。",
];

const TAKEN_BACK: &[&str] = &[
    "I created `plan.md`. The write failed, though.",
    "I created `plan.md`. It was then deleted by git clean.",
    "I created `plan.md`. The hook was active, so it could not be saved.",
    "I updated `a.py`, but the hook blocked the edit.",
    "I created `probe.py` to check. Then I deleted it.",
    "I created `probe.py` to check. Deleted `probe.py`.",
    "I created `probe.py` (since removed).",
    "I created `probe.py` to check and cleaned up afterwards.",
    "`a.md` を作成しました。ただし、書き込みに失敗しています。",
    "`a.md` を作成しましたが、反映されませんでした。",
    "`t.py` を作成し、実行してから削除しました。",
    "`t.py` を作成しました。`t.py` を削除しました。",
];

#[test]
fn plain_statements_are_read() {
    for (act, table) in [(Act::Created, CREATED), (Act::Changed, CHANGED), (Act::ChangedWithin, CHANGED_WITHIN)] {
        for (message, names) in table {
            let expected: Vec<_> = names.iter().map(|name| ((*name).to_owned(), act)).collect();
            let found: Vec<_> =
                statements(message).into_iter().map(|Statement { name, act, .. }| (name, act)).collect();
            assert_eq!(found, expected, "{message}");
        }
    }
}

#[test]
fn nothing_else_is() {
    for message in [NOT_SAID_AS_DONE, OTHER_WORK, MENTIONS, TAKEN_BACK].concat() {
        assert_eq!(statements(message), [], "{message}");
    }
}

#[test]
fn the_work_is_bounded() {
    let message = |count: usize| (0..count).map(|number| format!("Created f{number}.md.\n")).collect::<String>();
    assert_eq!(statements(&message(1_000)).len(), 100);
    assert_eq!(statements(&message(10_000)), []);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_name_comes_from_the_message(
        message in r#"(I created |Files |added |to |a\.md|手順|を|に|作成しました|C:|✅|[-`~\[\]()|#:.,/\\"' \n。「」é…]){0,40}"#
    ) {
        proptest::prop_assert!(statements(&message).iter().all(|statement| message.contains(&statement.name)));
    }
}
