//! Runs a selection of cases against the implementations under test.

use super::{
    Detail, ImplementationUnderTest, Project,
    ask::{self, Job},
    case_result, unused,
};
use crate::{
    base::text::did_you_mean,
    cases::{Case, NoRequest, Plan},
    judge::{self, Judge, Signatures, Verdict},
    model::{Answer, Request, Status},
    report::{CaseResult, Shard},
};

/// The cases that could run, for each implementation.
pub(crate) struct Run<'a> {
    project: &'a Project,
    plan: &'a Plan<'a>,
    /// Each with a failing case for every entry of its lists that nothing uses.
    implementations: Vec<(&'a ImplementationUnderTest, Plan<'a>)>,
}

/// What to run, and how.
pub(crate) struct Options<'o> {
    pub selects: &'o (dyn Fn(&ImplementationUnderTest, Case<'_>) -> bool + Sync),
    /// The part of the selected cases to run.
    pub shard: Option<&'o Shard>,
    pub detail: Detail,
    /// The most cases under way at once, if the user limits it.
    pub most_workers: Option<usize>,
    /// The command that reruns a case, where there is one.
    pub rerun: &'o (dyn Fn(&ImplementationUnderTest, Case<'_>) -> Option<String> + Sync),
}

impl Options<'_> {
    /// Every case, with no limit on workers.
    pub fn all(detail: Detail) -> Self {
        Self { selects: &|_, _| true, shard: None, detail, most_workers: None, rerun: &|_, _| None }
    }
}

impl<'a> Run<'a> {
    pub fn new(
        project: &'a Project,
        plan: &'a Plan<'a>,
        implementations: impl IntoIterator<Item = &'a ImplementationUnderTest>,
    ) -> Self {
        Self {
            project,
            plan,
            implementations: implementations.into_iter().map(|tested| (tested, Plan::default())).collect(),
        }
    }

    /// Adds a failing case for each known failure, declared operation and recorded answer that nothing uses.
    pub fn with_unused_entries(mut self) -> Self {
        for (tested, entries) in &mut self.implementations {
            *entries = unused::find(self.project, self.plan, tested);
        }
        self
    }

    /// Every case for every implementation, in the order of the results.
    pub fn cases(&self) -> impl Iterator<Item = (&ImplementationUnderTest, Case<'_>)> + Clone {
        self.implementations.iter().flat_map(|(tested, unused)| {
            self.plan.cases().chain(unused.cases()).map(move |case| (*tested, case))
        })
    }

    /// Delivers one result for each selected case, in the order of [`Run::cases`].
    pub fn execute(&self, options: &Options<'_>, mut deliver: impl FnMut(CaseResult)) {
        for (tested, unused) in &self.implementations {
            let is_selected = |case: &Case<'_>| (options.selects)(tested, *case);
            let (first, step) = options.shard.map_or((0, 1), |shard| (shard.index - 1, shard.count));
            let mut cases: Vec<_> = self.plan.cases().filter(is_selected).skip(first).step_by(step).collect();
            // These belong to no shard, so the first has them.
            cases.extend(unused.cases().filter(|case| first == 0 && is_selected(case)));

            let mut outstanding = cases.len();
            let job = Judging { project: self.project, tested, options };
            ask::each(tested, &job, &cases, options.most_workers, |mut result| {
                outstanding -= 1;
                // libtest is told of every case before any runs, so an error at the end is given to the last.
                if outstanding == 0
                    && let Err(error) = tested.finish()
                {
                    let reasons =
                        result.reason.filter(|_| result.status.fails_run()).into_iter().chain([error]);
                    (result.status, result.reason) =
                        (Status::Error, Some(reasons.collect::<Vec<_>>().join("\n")));
                }
                deliver(result);
            });
        }
    }
}

struct Judging<'a> {
    project: &'a Project,
    tested: &'a ImplementationUnderTest,
    options: &'a Options<'a>,
}

impl Judging<'_> {
    fn result(
        &self,
        case: Case<'_>,
        verdict: Verdict,
        exchange: Option<(Request<'_>, Answer)>,
    ) -> CaseResult {
        let Self { tested, options, .. } = self;
        let verdict = tested.known_failures.apply(case.name(), verdict);
        let rerun = verdict.status.fails_run().then(|| (options.rerun)(tested, case)).flatten();
        CaseResult { rerun, ..case_result(case, &tested.name, verdict, exchange, options.detail) }
    }
}

impl<'a> Job<'a> for Judging<'a> {
    type Item = Case<'a>;
    type Waiting = Judge<'a>;
    type Result = CaseResult;

    fn operation<'i>(&self, case: &'i Case<'a>) -> Option<&'i str> {
        case.operation()
    }

    fn prepare(&self, case: &Case<'a>) -> Result<(Request<'a>, Judge<'a>), CaseResult> {
        prepare(self.project, self.tested, *case).map_err(|verdict| self.result(*case, verdict, None))
    }

    fn conclude(
        &self,
        case: &Case<'a>,
        judge: Judge<'a>,
        request: Request<'a>,
        answer: Answer,
    ) -> CaseResult {
        self.result(*case, judge.decide(&request, &answer), Some((request, answer)))
    }
}

/// The request to make and the judge of its answer, or the verdict if asking would tell nothing.
pub(crate) fn prepare<'a>(
    project: &'a Project,
    tested: &ImplementationUnderTest,
    case: Case<'a>,
) -> Result<(Request<'a>, Judge<'a>), Verdict> {
    let resolved = case.resolve().map_err(|cause| match cause {
        NoRequest::Disabled(reason) => Verdict::new(Status::Skip, reason),
        NoRequest::Broken(errors) => Verdict::broken(&errors),
    })?;
    let mut request = resolved.request;
    let expectation = resolved.expectation.map_err(|problem| Verdict::broken(&[case.error_at(&problem)]))?;
    let Some(route) = tested.route(&request.operation) else {
        return Err(not_offered(project, tested, &request.operation));
    };
    let erratum = project.errata.apply(&mut request, &expectation);
    if let Some(erratum) = erratum
        && !judge::leaves_something(&expectation, &erratum.unchecked)
    {
        return Err(Verdict::new(Status::Skip, erratum.reason.clone()));
    }
    let signer = tested.random_signatures.then(|| project.reference.get(&request.operation)).flatten();
    let signatures = signer.map_or(Signatures::Fixed, Signatures::Random);
    let evaluator = project.reference.get(&request.operation).filter(|_| tested.is_reference());
    let stipulated = evaluator.map_or(&[][..], |operation| operation.stipulated());
    Ok((request, Judge { expectation, erratum, stipulated, is_declared: route.is_declared, signatures }))
}

impl Project {
    /// What implementations are asked for a case, with the patch of its erratum.
    pub(crate) fn request<'a>(&self, case: Case<'a>) -> Result<Request<'a>, NoRequest> {
        let mut resolved = case.resolve()?;
        if let Ok(expectation) = &resolved.expectation {
            self.errata.apply(&mut resolved.request, expectation);
        }
        Ok(resolved.request)
    }
}

fn not_offered(project: &Project, tested: &ImplementationUnderTest, operation: &str) -> Verdict {
    let is_known = project.reference.get(operation).is_some() || project.is_live(operation);
    if !tested.is_reference() || is_known {
        return Verdict::new(Status::Skip, format!("`{}` does not offer `{operation}`", tested.name));
    }
    let mut advice = did_you_mean(operation, project.reference.names());
    if advice.is_empty() {
        advice = "; to judge an implementation of your own, give `--impl-cmd` or name one in runner.toml"
            .to_owned();
    }
    Verdict::new(Status::Error, format!("unknown operation `{operation}`{advice}"))
}
