use std::sync::Arc;

use pathfold::{File, Judgement, Progress, SarifLog, Triage, TriageOptions, Z3};
use pathfold_ui::run::Happening;
use serde_json::json;

use super::record;
use crate::compile;
use crate::fixtures::Fixture;

#[test]
fn the_steps_of_a_trace_are_visited_in_order_and_on_the_sides_that_they_name() {
    for name in ["page/report_in_loop.c", "page/reports.c"] {
        let Fixture { source, options } = Fixture::load(name);
        let triage =
            Triage::new(&compile(&source, &options).unwrap(), &options, &TriageOptions::default()).unwrap();
        let mut visited = 0;
        for index in 0..triage.alarms().len() {
            let mut investigation = triage.investigate(index, Z3::from_environment()).unwrap();
            while investigation.advance(u64::MAX) == Progress::Running {}
            let (run, result) = (record(&mut investigation.search(true).unwrap()), investigation.result());
            let misses = result.conflicts.into_iter().map(|it| [it.conditions, vec![it.outcome]].concat());
            for trace in misses.chain([result.trace]) {
                let moments: Vec<_> =
                    (0..trace.len()).map(|step| run.moment_of_remark(&trace, step)).collect();
                assert!(moments.is_sorted() && !moments.contains(&None), "{trace:#?}: {moments:?}");
                for (remark, moment) in trace.iter().zip(moments.into_iter().flatten()) {
                    let moment = &run.timeline.moments[moment];
                    let taken = run.tree.side(moment.spot).filter(|_| moment.what == Happening::Take);
                    let label = taken.map_or(&run.graph_node(moment.site).unwrap().label, |side| &side.label);
                    if let Some((_, side @ ("true" | "false"))) = remark.message.split_once("` is ") {
                        assert!(
                            label == side || moment.what == Happening::Leaf,
                            "{name}: {}",
                            remark.message
                        );
                        visited += 1;
                    }
                }
            }
        }
        assert!(visited >= 3);
    }
}

#[test]
fn a_report_follows_edits_until_its_own_line_changes() {
    let analysed = "#include <stdlib.h>\nint main(void) {\n    int *p = malloc(4);\n    *p = 1;\n    free(p);\n    return *p;\n}\n";
    let place =
        json!({ "artifactLocation": { "uri": "test.c" }, "region": { "startLine": 6, "startColumn": 12 } });
    let result = json!({ "ruleId": "unix.Malloc", "message": { "text": "Use of memory after it is freed" }, "locations": [{ "physicalLocation": place }] });
    let artifact = json!({ "location": { "uri": "test.c" }, "length": analysed.len() });
    for artifacts in [json!([]), json!([artifact])] {
        let sarif = json!({ "runs": [{ "results": [result], "artifacts": artifacts }] });
        let judge = |text: &str| {
            let mut log = SarifLog::read(&[File::new("clang.sarif", sarif.to_string())]).unwrap();
            log.analysed = vec![File::new("test.c", analysed)];
            let (options, settings) = Default::default();
            let triage =
                Triage::from_log(&compile(text, &options).unwrap(), &options, &settings, Arc::new(log), None)
                    .unwrap();
            let report = triage.run(&Z3::from_environment()).reports.remove(0);
            (report.verdict, report.alarm.place.line, triage.is_stale(0))
        };
        assert_eq!(judge(&format!("\n\n{analysed}")), (Judgement::Confirmed, 8, false));
        assert_eq!(judge(&analysed.replace("    free(p);\n", "")), (Judgement::Refuted, 5, false));
        assert_eq!(judge(&analysed.replace("return *p", "return p[0]")), (Judgement::Undecided, 6, true));
    }
}
