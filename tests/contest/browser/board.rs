//! A large scoreboard on a phone, a desktop, a projector and paper.

use serde_json::json;

use crate::common::have;
use crate::past_contest::{finals, open_round};
use crate::server::{Server, serve};
use crate::webdriver::{Browser, ENTER};

const LAST_ROW: &str = "document.querySelector('tbody tr:last-child')";

/// Waits until the element is whole in the window, with nothing over it.
#[track_caller]
fn wait_in_view(browser: &Browser, selector: &str) {
    browser.wait_until(&format!(
        "(element => {{
            const {{ left, right, top, bottom }} = element.getBoundingClientRect();
            const [x, y] = [(left + right) / 2, (top + bottom) / 2];
            const edges = [[left + 3, y], [right - 3, y], [x, top + 3], [x, bottom - 3]];
            return edges.every(point => element.contains(document.elementFromPoint(...point)));
        }})(document.querySelector('{selector}'))"
    ));
}

/// The page does not scroll sideways, and no cell's text is cut.
#[track_caller]
fn assert_nothing_overflows(browser: &Browser) {
    let overflowing = "[document.documentElement, ...document.querySelectorAll('tbody tr > *')]
        .filter(element => element.scrollWidth > element.clientWidth + 1).map(element => element.tagName)";
    assert_eq!(browser.eval(overflowing), json!([]));
}

#[test]
fn it_can_be_read_and_searched_at_every_size() {
    if !have(&["chromedriver", "gcc"]) {
        return;
    }
    let folder = finals();
    let server = Server::start(&mut serve(folder.path()));
    let (browser, root) = (Browser::open(&server.url), server.client("root"));
    browser.log_in("ada");
    browser.resize(390, 844);
    browser.go("/scoreboard");
    browser.fill("team", "TECHNOLOGY lodz 10");
    let found = "[...document.querySelectorAll('tbody tr:not([hidden])')].map(row => row.dataset.team).sort().join()";
    browser.wait_until(&format!("{found} === 't10,t101,t108'"));
    assert_eq!(browser.text("#finder output"), "3 of 150 teams");
    root.act("/jury/accounts/t10/disqualify", &[]);
    browser.wait_for_text("#finder output", "2 of 149 teams");
    assert_eq!(browser.eval(found), "t101,t108");

    browser.click("My team");
    wait_in_view(&browser, "tr.own .team");
    root.act("/jury/accounts/ada/penalty", &[("minutes", "1")]);
    browser.wait_for_text("tr.own", "jury +1");
    wait_in_view(&browser, "tr.own .team");
    assert_eq!(browser.errors(), json!([]));

    let check_sizes = |name: &str, sizes: &[(u64, u64)], notice: Option<&str>| {
        for &(width, height) in sizes {
            browser.resize(width, height);
            browser.eval(
                "[window, document.querySelector('.scroll')].forEach(box => box.scrollTo(0, 0))",
            );
            browser.screenshot(&format!("{name}-{width}"));
            assert_nothing_overflows(&browser);
            browser
                .eval(&format!("{LAST_ROW}.lastElementChild.scrollIntoView({{block: 'center'}})"));
            let always =
                [".frozen p", "thead .rank", "thead th:last-child", "tbody tr:last-child .rank"];
            always.into_iter().chain(notice).for_each(|selector| wait_in_view(&browser, selector));
            browser.screenshot(&format!("{name}-{width}-end"));
        }
    };
    root.act("/jury/announce", &[("text", "This notice must not cover the headings")]);
    browser.wait_for_text("header", "New message");
    let sizes = [(390, 844), (1280, 720), (1920, 1080)];
    check_sizes("board", &sizes, None);

    // A4 in landscape, within the margins.
    browser.resize(1047, 718);
    browser.set_media("print");
    assert_nothing_overflows(&browser);
    assert_eq!(browser.text("h1"), "World Finals: Scoreboard");
    browser.set_media("screen");

    browser.resize(390, 844);
    drop(server);
    browser.wait_until("!document.getElementById('offline').hidden");
    check_sizes("board-offline", &sizes[..2], Some("#offline"));
}

#[test]
fn the_projector_fits_and_keeps_its_headings_as_it_scrolls() {
    if !have(&["geckodriver", "firefox", "gcc"]) {
        return;
    }
    let folder = finals();
    let server = Server::start(&mut serve(folder.path()));
    let browser = Browser::open_firefox(&server.url);
    browser.go("/scoreboard/projector");
    for (width, height) in [(1024, 768), (1920, 1080), (1280, 720)] {
        browser.resize(width, height);
        browser.screenshot(&format!("projector-{width}"));
        assert_nothing_overflows(&browser);
    }
    drop(server);
    browser.wait_until("scrollY > 0 && !document.getElementById('offline').hidden");
    for selector in [".clock", ".frozen p", "thead .rank", "thead th:last-child", "#offline"] {
        wait_in_view(&browser, selector);
    }
    browser.screenshot("projector-offline");
}

#[test]
fn a_board_in_pages_is_searched_printed_and_projected_whole() {
    if !have(&["chromedriver", "gcc"]) {
        return;
    }
    let folder = open_round();
    let server = Server::start(&mut serve(folder.path()));
    let (browser, root) = (Browser::open(&server.url), server.client("root"));
    let rows = "document.querySelectorAll('tbody tr:not([hidden])').length";
    browser.log_in("ada");
    browser.go("/scoreboard?page=4");
    for (width, height) in [(1280, 720), (390, 844)] {
        browser.resize(width, height);
        browser.screenshot(&format!("pages-{width}"));
        assert_nothing_overflows(&browser);
    }
    let printed = format!(
        "['beforeprint', 'afterprint'].map(name => dispatchEvent(new Event(name)) && {rows})"
    );
    assert_eq!(browser.eval(&printed), json!([620, 100]));

    browser.fill("team", &format!("STRASSE lodz{ENTER}"));
    browser.wait_until(&format!("{rows} === 4 && location.search.endsWith('lodz')"));
    root.act("/jury/accounts/t407/disqualify", &[]);
    browser.wait_for_text("#finder output", "3 of 619 teams");
    browser.screenshot("pages-search");
    assert_eq!(browser.eval(&printed), json!([3, 3]));

    browser.click("My team");
    wait_in_view(&browser, "tr.own .team");
    root.act("/jury/accounts/ada/penalty", &[("minutes", "-200")]);
    browser.wait_for_text(".pages", "Teams 1–100 of 619");
    wait_in_view(&browser, "tr.own .team");
    browser.screenshot("pages-own");

    browser.resize(1920, 1080);
    browser.go("/scoreboard/projector?page=7");
    browser.eval("scrollTo(0, document.body.scrollHeight)");
    browser.screenshot("pages-projector");
    browser.wait_until("document.querySelector('tbody tr').dataset.team === 't1'");
    assert_eq!(browser.errors(), json!([]));
}
