//! The `console` examples in the README and the manual, run against the real program.

#[test]
fn examples_print_what_the_docs_show() {
    trycmd::TestCases::new().case("../../README.md").case("../../docs/*.md");
}
