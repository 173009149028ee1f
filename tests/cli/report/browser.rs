//! The page, laid out by Chromium: `cargo test browser -- --ignored`. `CHROMIUM` names another binary.

use std::process::Command;

use super::*;
use crate::review::page::{HOSTILE, two_turns};

/// Measures the page in a frame, since a headless window cannot be as narrow as a phone.
const PROBE: &str = r#"<body><iframe src="report.html" style="width:WIDTHpx;border:0" onload="
    const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
    all('details').forEach((folded) => folded.open = true);
    const box = (element) => element.getBoundingClientRect();
    document.body.textContent = JSON.stringify({
        text: page.body.innerText,
        background: getComputedStyle(page.body).backgroundColor,
        overflowing: all('html, section, .scroll').filter((it) => it.scrollWidth > it.clientWidth).length,
        loading: all('script, link, [src], [href]').length,
        funnel: all('#funnel .bar div').map((bar) => box(bar).width),
        turns: all('#timeline .turns > li').length,
        columns: all('#days .column').length,
        space: all('#space polyline').map((line) => box(line).height),
    }).replace(/[<>&]/g, (sign) => '\\u00' + sign.charCodeAt(0).toString(16))"></iframe>"#;

const DIFF_PROBE: &str = r#"<body><iframe src="report.html" style="width:WIDTHpx;border:0" onload="
    const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
    const shown = all('details[open] .passage div').length;
    all('details').forEach((folded) => folded.open = true);
    document.body.textContent = JSON.stringify({
        text: page.body.innerText.slice(0, 5000),
        background: getComputedStyle(page.body).backgroundColor,
        overflowing: all('html, section, .file, blockquote').filter((it) => it.scrollWidth > it.clientWidth).length,
        loading: all('script, link, [src], [href]').filter((it) => !page.getElementById(it.hash?.slice(1))).length,
        files: all('.file').length,
        shown,
        marks: [...new Set(all('mark').map((it) => getComputedStyle(it).backgroundColor))].length,
    }).replace(/[<>&]/g, (sign) => '\\u00' + sign.charCodeAt(0).toString(16))"></iframe>"#;

fn look(world: &World, period: &[&str], width: u32, dark: bool) -> Value {
    assert_eq!(world.run(&[&["report", "--html", "report.html"], period].concat()).status, 0);
    measure(world, PROBE, width, dark)
}

fn measure(world: &World, probe: &str, width: u32, dark: bool) -> Value {
    let probe = world.put("probe.html", probe.replace("WIDTH", &width.to_string()));
    let output = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", &world.home)
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync", "--allow-file-access-from-files", "--hide-scrollbars"])
        .args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", world.root.join("profile").display()))
        .arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!dark)))
        .args(["--dump-dom".as_ref(), probe.as_os_str()])
        .output()
        .expect("this test needs Chromium");
    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let seen: Value =
        body.and_then(|(json, _)| serde_json::from_str(json).ok()).unwrap_or_else(|| panic!("{output:?}"));
    assert_eq!([&seen["overflowing"], &seen["loading"]], [0, 0], "at {width} px");
    assert_eq!(seen["background"], if dark { "rgb(16, 19, 24)" } else { "rgb(245, 246, 248)" });
    seen
}

const VIEWS: [(u32, bool); 4] = [(1280, false), (1280, true), (360, false), (360, true)];

#[test]
#[ignore = "needs Chromium"]
fn a_busy_week_is_drawn_to_scale() {
    let world = with_log(&busy_week());
    let funnel = report(&world, &WEEK)["funnel"].clone();
    for (width, dark) in VIEWS {
        let seen = look(&world, &WEEK, width, dark);
        let whole = seen["funnel"][0].as_f64().unwrap();
        assert!(whole > f64::from(width) / 3.0, "{whole}");
        for stage in 1..5 {
            let share = funnel[stage]["count"].as_f64().unwrap() / funnel[0]["count"].as_f64().unwrap();
            assert!((seen["funnel"][stage].as_f64().unwrap() - share * whole).abs() < 1.0);
        }
        assert!(seen["columns"] == 5 && seen["space"][0].as_f64().unwrap() > 100.0);
        for text in ["<img src=x>\\u{1b}[2J\\n.rs", "文書/設計.md", "hookguard show 'toolu_$(co)'"] {
            assert!(seen["text"].as_str().unwrap().contains(text), "{text}");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_year_of_long_paths_fits() {
    let call = |n: u32| {
        let (at, path) = (format!("{:02}-{:02}T10:00", n % 12 + 1, n / 12 % 28 + 1), format!("/{}", "long".repeat(60)));
        let more = json!({ "project": format!("{path}{}", n % 50), "temp_free": u64::from(n) << 20,
            "session": format!("{:036}", n % 7), "turn": format!("{n:036}"), "turn_at": format!("2026-{at}:00Z"), "branch": path });
        record(&at, &format!("toolu_{n:024}"), &path, Some(["verified", "lost", "blocked"][n as usize % 3]), more)
    };
    let world = with_log(&(0..5000).map(call).collect::<Vec<_>>());
    for (width, dark) in VIEWS {
        let seen = look(&world, &["--since", "all"], width, dark);
        assert!(seen["columns"] == 91 && seen["text"].as_str().unwrap().contains("4 days to a column"));
        assert_eq!(seen["turns"], 50);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn no_data_draws_no_success() {
    for (width, dark) in VIEWS {
        let seen = look(&World::new(), &[], width, dark);
        let text = seen["text"].as_str().unwrap();
        assert!(text.contains("Nothing was observed") && !text.contains('%') && seen["funnel"] == json!([]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_a_diff_fits_and_keeps_text_as_text() {
    let world = two_turns();
    assert_eq!(world.run(&["diff", "--session", "last", "--html", "report.html"]).status, 0);
    for (width, dark) in VIEWS {
        let seen = measure(&world, DIFF_PROBE, width, dark);
        assert_eq!([&seen["files"], &seen["marks"]], [3, 2]);
        assert_eq!(seen["text"].as_str().unwrap().matches(HOSTILE).count(), 3);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_2000_files_starts_folded() {
    let world = World::new();
    for file in 0..2000 {
        world.put(&format!("packages/part-{}/module_{file}.py", file / 50), crate::world::code(5));
    }
    world.git_init();
    world.bash("sed -i s/step_2/stage_2/ packages/*/*.py").calm();
    assert_eq!(world.run(&["diff", "--html", "report.html"]).status, 0);
    for (width, dark) in VIEWS {
        let seen = measure(&world, DIFF_PROBE, width, dark);
        assert_eq!([&seen["files"], &seen["shown"]], [2000, 0]);
    }
}
