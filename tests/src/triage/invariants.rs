//! What a summarised loop keeps, and who owns the nodes of a list.

use pathfold::{Judgement, Kind};

use super::{own_results, verdict};

const FREE_LIST: &str = include_str!("../../../fixtures/reports/free_list.c");

fn is_refuted(source: &str) -> bool {
    let results = own_results(source);
    assert!(!results.is_empty(), "{source}");
    results.iter().all(|it| it.verdict == Judgement::Refuted)
}

#[test]
fn everyday_false_alarms_are_refuted_and_their_real_twins_are_not() {
    let twins: [(_, &[_]); 3] = [
        (
            include_str!("../../../fixtures/reports/list_append.c"),
            &[("tail = n;\n        }", "tail = more() == 9 ? 0 : n; }")],
        ),
        (
            include_str!("../../../fixtures/reports/first_iteration.c"),
            &[("prev = n;", "prev = i == 900 ? 0 : n;")],
        ),
        (
            FREE_LIST,
            &[
                ("make(l, make(0, 0))", "make(l, k == 900 ? l : 0)"),
                ("n->child = child;", "n->child = child ? child : n;"),
                ("destroy(l);", "destroy(l); if (k == -900) destroy(l);"),
                ("destroy(l);", "if (k == -900) free(l->next); destroy(l);"),
                ("item = next;", "item = item->next;"),
                ("destroy(item->child);", "destroy(item->next);"),
            ],
        ),
    ];
    for (source, changes) in twins {
        assert!(is_refuted(source), "{source}");
        for (old, new) in changes {
            assert!(source.contains(old) && !is_refuted(&source.replace(old, new)), "{new}");
        }
    }
}

#[test]
fn an_invariant_has_cases_and_speaks_of_flags_and_members() {
    for source in [
        "int more(void); int f(void) { int x = 0, *p = 0, found = 0; while (more()) if (more()) { p = &x; found = 1; }\n return found ? *p : 0; //!\n }",
        "int more(void); int f(void) { int x = 0, *a = 0, *b = 0; while (more()) { if (more()) a = b = &x; else a = b = 0; }\n return a ? *b : 0; //!\n }",
        "static int x; struct s { int n, *last; }; int f(struct s *s, int n) { s->last = &x; while (n--) if (n & 1) s->last = &s->n;\n return *s->last; //!\n }",
    ] {
        assert_eq!(verdict(Kind::NullDereference, source), Judgement::Refuted, "{source}");
    }
    let walk = "int f(int n) { int a[100], s = 0; for (int i = 0; i < n && i < 100; i++)\n a[i] = s++; //!\n return s; }";
    assert_eq!(verdict(Kind::OutOfBounds, walk), Judgement::Refuted);
    assert_ne!(verdict(Kind::OutOfBounds, &walk.replace("i < 100", "i <= 100")), Judgement::Refuted);
}

#[test]
fn a_late_iteration_that_breaks_an_invariant_is_not_missed() {
    for (kind, source) in [
        (
            Kind::NullDereference,
            "int f(int n) { int x = 0, *a = &x, *b = &x, *c = &x; for (int i = 0; i < n; i++) if (i > 900) { c = b; b = a; a = 0; }\n return *c; //!\n }",
        ),
        // The variable that the loop may replace is all that leads to `q`.
        (
            Kind::NullDereference,
            "static int x, *y; int f(int n) { int *q = &x, **p = &q; for (int i = 0; i < n; i++) if (i == 900) p = &y; if (n < 50) return 0; *p = 0;\n return *q; //!\n }",
        ),
        (
            Kind::UseAfterFree,
            "int f(int n) { int *p = malloc(4); for (int i = 0; i < n; i++) { p = malloc(4); if (i == 900) free(p); }\n return *p; //!\n }",
        ),
        (
            Kind::DivisionByZero,
            "int f(int n) { unsigned char d = 1; for (int i = 0; i < n; i++) d++;\n return n / d; //!\n }",
        ),
    ] {
        assert_ne!(verdict(kind, source), Judgement::Refuted, "{source}");
    }
}
