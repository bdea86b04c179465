//! A case that is saved for another process is the case that it was.

use crate::{
    Harness,
    cases::{Case, Content, Hashing, SavedCase, Slot, resolve::Resolved},
};

#[test]
fn each_of_our_cases_is_the_same_once_saved_and_read() {
    let (project, paths, _) = Harness::new().open().unwrap();
    let plan = project.load(&paths, Hashing::Skip);
    let all_of = |case: Case<'_>| {
        let Resolved { request, expectation, .. } = case.resolve().unwrap();
        format!("{:?}", (request, expectation, case.operation(), case.location(), case.description()))
    };
    let mut compared = 0;
    for (case, saved) in plan.cases().filter_map(|case| Some((case, SavedCase::of(case)?))) {
        let saved = serde_json::to_string(&saved).unwrap();
        let slot = Slot::new(String::new(), Content::Saved(serde_json::from_str(&saved).unwrap()));
        assert_eq!(all_of(Case { slot: &slot, ..case }), all_of(case), "{}", case.name());
        compared += 1;
    }
    assert!(compared > 1000);
}
