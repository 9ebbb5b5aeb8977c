//! `report`, and its page in a real browser.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Ran, run, scratch};

const HOSTILE: &str = "<img/src=x/onerror=alert(1)>";

/// Makes one directory of each kind, and their report.
fn report(folder: &Path) -> String {
    for words in [
        "find 2x2x2 --rank 7 --method genetic --preset paper --set islands=4 --set migration-interval=20 --steps 200000 --run islands",
        "find 3x3x3 --rank 20 --method network --steps 200000 --run network",
        &format!("find 2x2x3 --run {}", HOSTILE.replace('/', "_")),
        "compare 2x2x2 --rank 7 --method numeric,flip --seeds 3 --run comparison",
    ] {
        assert!(run(folder, &format!("{words} --seed 1 --threads 1")).code < 2);
    }
    let words = format!(
        "report islands network {} comparison --out page.html --svg plots",
        HOSTILE.replace('/', "_")
    );
    assert_eq!(run(folder, &words).code, 0);
    fs::read_to_string(folder.join("page.html")).unwrap()
}

#[test]
fn the_page_has_every_plot_and_loads_nothing() {
    let folder = scratch();
    let page = report(folder.path());
    for plot in ["1-islands", "1-error", "1-coefficients", "2-loss", "3-rank", "4-solved"] {
        assert!(
            page.contains(
                &fs::read_to_string(folder.path().join(format!("plots/{plot}.svg"))).unwrap()
            ),
            "{plot}"
        );
    }
    assert!(
        fs::read_to_string(folder.path().join("plots/1-islands.svg")).unwrap().contains("<circle")
    );
    assert!(
        !["<script", "<img", "<link", "href=\"http", "url("].iter().any(|text| page.contains(text))
    );
    assert!(page.contains("fewmul find matmul:2x2x3 --ring z --method auto --seed 1 --threads 1"));
    run(folder.path(), "report plots").assert_refused("holds no run");
}

#[test]
fn a_browser_lays_out_every_plot_inside_the_page() {
    if Command::new("chromium").arg("--version").output().is_err() {
        return eprintln!("skipped: chromium is not installed");
    }
    let folder = scratch();
    let probe = "<script>
        const boxes = [...document.querySelectorAll('figure > svg')].map(svg => svg.getBoundingClientRect());
        const shown = boxes.filter(box => box.width > 50 && box.height > 50 && box.right <= innerWidth);
        document.title = `${shown.length} shown, ${document.images.length} images`;
    </script></body>";
    let page = report(folder.path());
    fs::write(folder.path().join("probe.html"), page.replace("</body>", probe)).unwrap();
    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser.args(["--window-size=700,900", "--user-data-dir=profile", "--dump-dom"]);
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(folder.path()).unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    let dump = Ran::from(
        browser.arg(folder.path().join("probe.html")).current_dir(folder.path()).output().unwrap(),
    );
    let title = format!("<title>{} shown, 0 images</title>", page.matches("<figure>").count());
    assert!(dump.out.contains(&title), "{:.300}{}", dump.out, dump.err);
}
