use super::*;

/// `# 書斎の窓`, and a setting.
const SHIFT_JIS: &[u8] = b"limit = 1\n# \x8f\x91\x8d\xd6\x82\xcc\x91\x8b\n";
/// `# データ`, whose second bytes look like ASCII.
const KANA: &[u8] = b"limit = 1\n# \x83\x66\x81\x5b\x83\x5e\n";
const LATIN_1: &[u8] = b"limit = 1\nname = caf\xe9 noir\n";
const UTF_8: &[u8] = "limit = 1\nname = café noir\n".as_bytes();
const JAPANESE: &[u8] = "limit = 1\n# 書斎の窓\n".as_bytes();
const CODE: &[u8] = b"a = 1\nb = 2\nc = 3\nd = 4\n";

#[test]
fn each_kind_of_damage_is_one_finding_with_its_line() {
    let lossy = String::from_utf8_lossy(SHIFT_JIS).into_owned();
    let ignored = lossy.replace('\u{fffd}', "");
    let as_latin_1 = |bytes: &[u8]| bytes.iter().map(|byte| char::from(*byte)).collect::<String>().into_bytes();
    let rows: [(&[u8], &[u8], Rule); 20] = [
        (SHIFT_JIS, lossy.as_bytes(), Rule::Encoding),
        (SHIFT_JIS, ignored.as_bytes(), Rule::Encoding),
        (SHIFT_JIS, b"limit = 2\n# ????\n", Rule::Encoding),
        (SHIFT_JIS, b"limit = 2\n# \n", Rule::Encoding),
        (SHIFT_JIS, &as_latin_1(SHIFT_JIS), Rule::Encoding),
        (KANA, b"limit = 2\n# ???\n", Rule::Encoding),
        (KANA, b"limit = 2\n# f[^\n", Rule::Encoding),
        (LATIN_1, b"limit = 1\ntitle = caf? noir\n", Rule::Encoding),
        (LATIN_1, b"limit = 2\nname = caf noir\n", Rule::Encoding),
        (UTF_8, &as_latin_1(UTF_8), Rule::Encoding),
        ("a\nit’s\n".as_bytes(), "a\nitâ€™s\n".as_bytes(), Rule::Encoding),
        ("a\nこれ\n".as_bytes(), "a\n縺薙ｌ\n".as_bytes(), Rule::Encoding),
        (JAPANESE, b"limit = 2\n# ????\n", Rule::Encoding),
        (UTF_8, b"limit = 1\nname = cafe\xa9 noir\n", Rule::Encoding),
        ("é\n".as_bytes(), b"\xc3\xa9\ncaf\xe9\n", Rule::Encoding),
        (b"a\n", b"a\nb\0\r\0\n\0", Rule::Encoding),
        (b"a\r\nb\r\n", b"a\r\nc\nb\r\n", Rule::LineEndings),
        (b"a\nb\n", b"a\nb\r\n", Rule::LineEndings),
        (CODE, b"a = 1\n# ... rest unchanged\n", Rule::Omission),
        (CODE, b"a = 1\n... [3 lines truncated] ...\n", Rule::Omission),
    ];
    for (before, after, rule) in rows {
        let findings = inspect("a.py", before, after);
        let is_right = matches!(&findings[..], [found] if found.rule == rule && found.text.contains("line 2"));
        assert!(is_right, "{}: {findings:?}", after.escape_ascii());
    }
}

#[test]
fn conversions_honest_edits_and_binary_files_pass() {
    let wide: Vec<u8> = "\u{feff}limit = 1\n# 書斎の窓\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let rows: [(&[u8], &[u8]); 19] = [
        (SHIFT_JIS, JAPANESE),
        (JAPANESE, SHIFT_JIS),
        (LATIN_1, UTF_8),
        (UTF_8, LATIN_1),
        (JAPANESE, &wide),
        (SHIFT_JIS, &[SHIFT_JIS, b"more = 2\n"].concat()),
        (SHIFT_JIS, b"limit = 1\n\n"),
        (SHIFT_JIS, b"limit = 1\n# Which window?\n"),
        (LATIN_1, b"limit = 1\nname = cafe noir\n"),
        ("done ✅\n".as_bytes(), b"done \n"),
        ("why？\n".as_bytes(), b"why?\n"),
        (UTF_8, &[UTF_8, "wrong = cafÃ© \u{fffd}\n".as_bytes()].concat()),
        ("cafÃ©\n".as_bytes(), "café\n".as_bytes()),
        (b"\x89PNG\r\n\0\xff\n", b"\x89PNG\r\n\0\xef\xbf\xbd\r\n"),
        (b"\x01\xff\xd8\n", b"\x01\xef\xbf\xbd\n"),
        (b"a\r\nb\n", b"a\r\nb\nc\n"),
        (b"a\r\nb\r\n", b"a\nb\n"),
        (b"old\n", b"HTTP/1.1 200 OK\r\n\r\nbody\n"),
        (CODE, b"a = 1\n"),
    ];
    for (before, after) in rows {
        assert_eq!(inspect("a.py", before, after), [], "{}", after.escape_ascii());
    }
    assert_eq!(inspect("a.patch", b"--- a\n", b"--- a\n+b\r\n"), []);
}
