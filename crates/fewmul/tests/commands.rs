//! What all commands share: help, suggestions, completions, pipes, and options that work together.

#![cfg(unix)]

mod program;

use std::fs;
use std::process::Stdio;

use crate::program::{Ran, command, run, scratch};

const SLIP: &str = "c0 = a0 b0; c2 = a1 b1; c1 = (a0 + a1)(b0 - b1) - c0 - c2";

#[test]
fn every_command_has_examples_in_its_help() {
    let folder = scratch();
    let help = run(folder.path(), "--help").out;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    assert_eq!(names.len(), 9, "{help}");
    for (name, flag) in itertools::iproduct!(names, ["-h", "--help"]) {
        let help = run(folder.path(), &format!("{name} {flag}")).out;
        let examples = help.split("Examples:\n").nth(1).unwrap_or_default();
        assert!(examples.contains(&format!("fewmul {name} ")), "{help}");
    }
}

#[test]
fn mistyped_names_get_the_nearest_one() {
    for (words, nearest) in [
        ("optimise s.json", "'optimize'"),
        ("find 2x2x2 --rnak 7", "'--rank'"),
        ("find quaternoin", "`quaternion`"),
        ("find 2x2x2 --method genetic --preset papr", "exists: 'paper'"),
        ("compare 2x2x2 --rank 7 --method flip,numerc", "exists: 'numeric'"),
        ("emit s.json --lang pyhton", "exists: 'python'"),
        ("convert s.json --to mapel", "exists: 'maple'"),
        ("find 2x2x2 --cost mul=1,mul=5", "`mul` is given twice"),
    ] {
        run(scratch().path(), words).assert_refused(nearest);
    }
}

#[test]
fn completions_offer_commands_options_and_their_values() {
    let folder = scratch();
    fs::write(folder.path().join("script"), run(folder.path(), "completions bash").out).unwrap();
    for (typed, expected) in [("fewmul", "opt optimize"), ("fewmul find --method", "gen genetic")] {
        let (start, whole) = expected.split_once(' ').unwrap();
        let script = format!(
            "source ./script; COMP_WORDS=({typed} {start}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _fewmul fewmul {start} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo $COMPREPLY"
        );
        let mut bash = std::process::Command::new("bash");
        let ran = Ran::from(bash.args(["-c", &script]).current_dir(&folder).output().unwrap());
        assert_eq!(ran.out.trim(), whole, "{}", ran.err);
    }
}

#[test]
fn no_color_turns_colour_off() {
    let folder = scratch();
    let is_coloured = |no_color: &str| {
        let mut help = command(folder.path(), "--help");
        help.envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", no_color)]);
        help.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_coloured("") && !is_coloured("1"));
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_result_is_saved() {
    let folder = scratch();
    for words in ["find 2x2x2 --out s.json", "show s.json", "--help", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = command(folder.path(), words);
        let ran = Ran::from(command.stdout(writer).stderr(Stdio::piped()).output().unwrap());
        assert!(
            ran.code == 0 && !ran.err.contains("error") && !ran.err.contains("pipe"),
            "{}",
            ran.err
        );
    }
}

#[test]
fn an_invalid_scheme_is_a_json_result_for_every_command() {
    let folder = scratch();
    fs::write(folder.path().join("slip.txt"), SLIP).unwrap();
    for words in ["emit --lang c", "optimize", "convert --to json", "show", "verify"] {
        let ran = run(folder.path(), &format!("{words} slip.txt --json"));
        assert_eq!((ran.code, &ran.json()["wrong"][0]), (1, &"c1".into()), "{words}");
    }
}

#[test]
fn an_unsuitable_start_is_refused_with_the_reason() {
    let folder = scratch();
    run(folder.path(), "find 2x2x2 --rank 7 --ring r --method numeric --seed 1 --out float.json");
    run(folder.path(), "find quaternion --rank 16 --out other.json");
    run(folder.path(), "find 2x2x2 --start float.json").assert_refused("floating point");
    for problem in ["2x2x2", "poly:2"] {
        run(folder.path(), &format!("find {problem} --start other.json"))
            .assert_refused("holds a scheme for quaternion");
    }
}

#[test]
fn an_output_may_lie_in_a_new_run_directory_but_not_on_its_files() {
    let folder = scratch();
    assert_eq!(run(folder.path(), "find 2x2x2 --run r --out ./r/mine.json").code, 0);
    assert_eq!(run(folder.path(), "verify r/mine.json r/best.json").code, 0);
    run(folder.path(), "find 2x2x2 --run r --out r/run.json").assert_refused("own files");
    for command in ["report r", "find 2x2x2", "emit r/mine.json --lang c"] {
        run(folder.path(), &format!("{command} --out r/history.csv")).assert_refused("own files");
    }
    for name in ["best.json", "cheapest.json"] {
        run(folder.path(), &format!("find poly:2 --out r/{name}")).assert_refused("own files");
    }
    assert_eq!(run(folder.path(), "report r --out r/history.html").code, 0);
    run(folder.path(), "find 2x2x2 --run s --out s").assert_refused("not a regular file");
    assert_eq!(run(folder.path(), "find 2x2x2 --run t/u --out t/locked.json").code, 0);

    let compare = "compare 2x2x2 --rank 7 --run c --out c/table.csv --seeds";
    assert!(!run(folder.path(), &format!("{compare} 2")).err.contains("resuming"));
    let resumed = run(folder.path(), &format!("{compare} 3")).err;
    assert!(resumed.starts_with("resuming after 2 of 3 searches\n3/3: "), "{resumed}");
    assert!(fs::read_to_string(folder.path().join("c/table.csv")).unwrap().contains("auto,3,3"));
}

#[test]
fn code_never_replaces_a_scheme_whatever_its_names() {
    let folder = scratch();
    run(folder.path(), "find poly:2 --out s.json");
    for start in ["", "x"] {
        run(folder.path(), &format!("find c={start}{}*b --out greek.json", "α".repeat(20)));
        run(folder.path(), "emit s.json --lang c --out greek.json")
            .assert_refused("holds a scheme");
        fs::remove_file(folder.path().join("greek.json")).unwrap();
    }
}

#[test]
fn the_longest_time_can_be_shared_between_the_search_and_the_program() {
    let words = "find 2x2x2 --rank 8 --fixed b --steps 1000 --time 1e19";
    assert_eq!(run(scratch().path(), words).code, 0);
}

#[test]
fn a_reports_command_repeats_a_run_on_a_users_equations() {
    let folder = scratch();
    fs::write(folder.path().join("map.txt"), "u = c*x - s*y\nv = (s*x + c*y)/3").unwrap();
    let first = run(folder.path(), "find map.txt --ring q --rank 3 --run r");
    run(folder.path(), "report r");
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    let line = page.split("<pre class=\"command\">fewmul ").nth(1).unwrap().split('<').next();
    let words = shlex::split(&line.unwrap().replace("&quot;", "\"")).unwrap();
    let again = Ran::from(command(folder.path(), "").args(words).output().unwrap());
    assert_eq!((again.code, again.out), (0, first.out), "{}", again.err);
}

#[test]
fn a_scheme_for_a_large_prime_keeps_its_fractions() {
    for words in ["", "--cost mul=100 --steps 20000", "--method genetic --rank 5"] {
        let words = format!("find poly:3 --ring gf2013265921 --seed 1 --threads 1 --json {words}");
        let found = run(scratch().path(), &words).json();
        let holds = found["holds"].as_str().unwrap();
        assert!(found["status"] == "exact" && !holds.contains("modulo"), "{found}");
    }
}

#[test]
fn a_scheme_with_fractions_does_not_replace_a_lower_rank_for_its_prime() {
    let folder = scratch();
    let find = |words: &str| {
        run(folder.path(), &format!("find mod:x^4-1 --ring gf65537 --seed 1 --out s.json {words}"))
    };
    assert!(find("").out.contains("4 multiplications"));
    let worse = find("--rank 5 --method genetic --threads 1");
    assert!(worse.out.contains("ring: q") && worse.err.contains("s.1.json"), "{}", worse.err);
}
