//! What only the search back from the sink refutes, each beside a program in which the fault is real.

use pathfold::{Judgement, Kind};

use super::{lazily, triaged, triaged_as, verdict};

pub(super) const GET: &str = "static int get(int *p) {\n return *p; //!\n }\n";

/// `text` has a `?` where the programs differ.
pub(super) fn assert_tells_apart(kind: Kind, text: &str, sound: &str, faulty: &str) {
    assert_eq!(verdict(kind, &text.replace('?', sound)), Judgement::Refuted, "{text}");
    assert_ne!(verdict(kind, &text.replace('?', faulty)), Judgement::Refuted, "{text}");
}

#[test]
fn a_global_is_followed_through_more_callers_than_chains_could_list() {
    let level = |it: usize| {
        let below = it - 1;
        format!(
            "static int a{it}(void) {{ return a{below}() + b{below}(); }} static int b{it}(void) {{ return b{below}() - a{below}(); }}\n"
        )
    };
    let levels: String = (1..=12).map(level).collect();
    let text = format!(
        "static int x, *g; {GET} static int a0(void) {{ return get(g); }} static int b0(void) {{ return 1; }}\n{levels}
        static int start(int n) {{ if (n > 5) return -1; g = &x; return 0; }}
        int main(int n, char **all) {{ if (start(n) ?) return 1; return a12(); }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "< 0", "> 0");
}

#[test]
fn what_holds_of_every_linked_node_is_found() {
    let text = format!(
        "struct node {{ struct node *next; int *name; }}; static struct node *all; static int x; {GET}
        static void add(int c) {{ struct node *n = calloc(1, sizeof *n); ? n->name = &x; n->next = all; all = n; }}
        static int sum(void) {{ int s = 0; for (struct node *n = all; n; n = n->next) s += get(n->name); return s; }}
        int main(void) {{ while (rand()) add(rand()); return sum(); }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "", "if (c)");
}

#[test]
fn what_holds_of_every_linked_node_of_one_kind_is_found() {
    let text = format!(
        "struct node {{ struct node *next; int kind, *name; }}; static struct node *all; static int x; {GET}
        static void add(int kind) {{ struct node *n = calloc(1, sizeof *n); n->kind = kind;
            if (kind == ?) n->name = &x; n->next = all; all = n; }}
        static void show(void) {{ for (struct node *n = all; n; n = n->next) if (n->kind == 2) get(n->name); }}
        int main(void) {{ while (rand()) {{ add(rand()); show(); }} }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "2", "3");
}

#[test]
fn a_link_may_lie_in_a_block_that_a_callee_has_made() {
    let text = format!(
        "struct item {{ int *p; }}; struct node {{ struct node *next; struct item *item; }};
        static struct node *all; static int x; {GET}
        static void add(struct item *it) {{ struct node *n = malloc(sizeof *n); n->item = it; n->next = all; all = n; }}
        int main(void) {{ while (rand()) {{ struct item *it = malloc(sizeof *it); it->p = &x; add(it); it->p = ?; }}
            for (struct node *n = all; n; n = n->next) if (rand() && n->next && n->next->next) get(n->next->next->item->p); }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "&x", "0");
}

#[test]
fn a_call_through_a_pointer_is_of_the_function_that_it_holds() {
    let text = format!(
        "static int x, *g; {GET} static void idle(void) {{}} static void busy(void) {{ get(g); }} static void (*run)(void) = idle;
        int main(void) {{ for (;;) switch (rand()) {{ case 0: g = &x; run = busy; break; case 1: g = 0; ? break; default: run(); }} }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "run = idle;", "");
}

#[test]
fn the_librarys_streams_and_messages_are_not_null() {
    let text = "#include <stdio.h>\n static char *name; static void say(void) {
        fprintf(stderr, \"%s %s\", name, strerror(2)); //!\n }
        static void last(void) { getchar(); say(); } int main(void) { name = \"a\"; ? atexit(last); }";
    assert_tells_apart(Kind::NullDereference, text, "", "stderr = 0;");
}

#[test]
fn nothing_is_refuted_by_what_is_not_modelled() {
    for main in [
        "int main(void) { int *p = &x; if (__builtin_cpu_supports(\"sse2\")) p = 0; return get(p); }",
        "int main(int n, char **all) { _Complex double z = n; return get((int) z ? 0 : &x); }",
        "int main(int n, char **all) { _Complex double z = get(&x); z = z + get(0); }",
        "int main(void) { get(&x); return __builtin_clrsb(get(0)); }",
        "static int *g = &x; static void f(void) { _Complex double z = (g = 0, 1.0); } int main(void) { f(); return get(g); }",
        "void hook(void) __attribute__((weak)); int main(void) { return get(hook ? &x : 0); }",
        "int getcontext(void *), setcontext(void *); static long here[200]; static int *volatile g = &x;
            int main(void) { if (getcontext(here)) return 1; get(g); g = 0; setcontext(here); }",
        "#include <time.h>\n int main(void) { time_t t = (long) rand() << 32; return get(localtime(&t) ? &x : 0); }",
    ] {
        assert_ne!(
            verdict(Kind::NullDereference, &format!("static int x; {GET}{main}")),
            Judgement::Refuted,
            "{main}"
        );
    }
}

#[test]
fn a_callback_sees_what_was_set_before_its_address_was_taken() {
    let text = format!(
        "static int x, *g; {GET} static void last(void) {{ get(g); }}
        int main(void) {{ g = &x; atexit(last); ? return 0; }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "", "if (rand()) g = 0;");
}

#[test]
fn flags_keep_their_bits_and_signs() {
    let deep = "static int a(int *p) { return get(p); } static int b(int *p) { return a(p); }";
    let text = format!(
        "struct s {{ int f : 2; unsigned g : 3; }}; {GET} {deep}
        static void f(int *p, struct s *s) {{ if (s->f < 0 && s->g == 1) b(p); }}
        int main(void) {{ struct s s; s.f = ?; s.g = 9; f(0, &s); }}"
    );
    assert_tells_apart(Kind::NullDereference, &text, "1", "3");
    let truth = "struct s { _Bool a : 1, b : 1; }; int f(struct s *s) { int *p = 0; if (s->b)\n return *p; //!\n return 0; }";
    assert_eq!(verdict(Kind::NullDereference, truth), Judgement::Likely);
}

#[test]
fn an_argument_of_main_is_there_if_the_count_says_so() {
    let text = "static int first(char *p) {\n return *p; //!\n }
        int main(int n, char **all) { if (n < ?) return 1; return first(all[2]); }";
    assert_tells_apart(Kind::NullDereference, text, "3", "2");
}

#[test]
fn a_trace_that_rests_on_lost_values_is_not_shown() {
    let text = "int mode; static int f(void) { int x = 0, *p = 0; if (mode) p = &x;\n return *p; //!\n }
        static void later(void) { f(); } int main(void) { atexit(later); }";
    assert_eq!(verdict(Kind::NullDereference, text), Judgement::Likely);
    let lost = "struct s { int *p; }; void fill(struct s *); static int f(struct s *s) { if (s->p) s->p++;\n return *s->p; //!\n }
        int main(void) { struct s s; fill(&s); return f(&s); }";
    let result = triaged("null-dereference", lost, &[], &lazily());
    assert!(result.verdict == Judgement::Undecided && result.reason.contains("`fill(&s)`"), "{result:?}");
}

#[test]
fn a_fault_that_every_way_to_the_sink_brings_needs_no_way_from_the_start() {
    let text =
        "int ready(void); static int f(int *p, int c) { if (c) p[1] = 0; ? free(p);\n return *p; //!\n }
        int main(void) { int *p = calloc(2, 4); return ready() ? f(p, rand()) : 0; }";
    let with = |guard| verdict(Kind::UseAfterFree, &text.replacen('?', guard, 1));
    assert_eq!([with(""), with("if (ready())")], [Judgement::Likely, Judgement::Undecided]);
}

#[test]
fn a_trace_does_not_guess_what_the_program_has_settled() {
    for text in [
        "static void *sure(void *p) { if (!p) abort(); return p; } static char *make(void) { return sure(malloc(9)); }
         int f(char *other, int c) { char *p = c ? make() : other; if (!other) return 0;\n return *p; //!\n }",
        "int f(char *s) { char *p = 0; if (s + strlen(s) - s >= 0) p = s;\n return *p; //!\n }",
        "int f(void) { int x = 0, *p = malloc(4), *q = &x; if (p == (int *)1) q = 0;\n return *q; //!\n }",
    ] {
        assert_ne!(verdict(Kind::NullDereference, text), Judgement::Likely, "{text}");
    }
}

#[test]
fn a_rule_about_an_argument_is_judged_on_that_argument() {
    let text = "static void keep(int *a, int *b) { }\n void f(void) { int x;\n keep(0, &x); //!\n }";
    let judged = |which| {
        let message = format!("Null pointer passed to {which} parameter expecting 'nonnull'");
        triaged_as(("core.NonNullParamChecker", &message), text, &[], &lazily()).verdict
    };
    assert_eq!([judged("1st"), judged("2nd")], [Judgement::Likely, Judgement::Refuted]);
    for passed in ["keep(p)", "sum(*p)"] {
        let text = format!(
            "struct s {{ long a, b; }}; void keep(struct s *); static long sum(struct s s) {{ return s.a; }}
            void f(void) {{ struct s *p = calloc(1, 16); free(p);\n {passed}; //!\n }}"
        );
        let result = triaged_as(("unix.Malloc", "Use of memory after it is freed"), &text, &[], &lazily());
        assert_eq!(result.verdict, Judgement::Likely, "{passed}");
    }
}

#[test]
fn the_wrong_sizeof_is_a_fault_only_if_the_block_gets_too_small() {
    let judged = |element: &str, measured: &str| {
        let text = format!(
            "typedef short half; void *f(void) {{\n {element} *p = calloc(9, sizeof({measured})); //!\n return p; }}"
        );
        let message = format!(
            "Result of 'calloc' is converted to a pointer of type '{element}', which is incompatible with sizeof operand type '{measured}'"
        );
        triaged_as(("unix.MallocSizeof", &message), &text, &[], &lazily()).verdict
    };
    assert_eq!([judged("float", "float *"), judged("long", "int")], [Judgement::Refuted, Judgement::Likely]);
    assert_eq!([judged("char", "half"), judged("int", "half")], [Judgement::Refuted, Judgement::Likely]);
}

#[test]
fn a_structure_can_be_a_dead_store() {
    let judged = |result| {
        let text = format!(
            "struct s {{ int a, b; }}; struct s make(void); struct s f(void) {{\n struct s v = make(); //!\n return {result}; }}"
        );
        triaged_as(
            ("deadcode.DeadStores", "Value stored to 'v' during its initialization is never read"),
            &text,
            &[],
            &lazily(),
        )
        .verdict
    };
    assert_eq!([judged("make()"), judged("v")], [Judgement::Confirmed, Judgement::Refuted]);
    assert_eq!(judged("1 ? make() : (struct s) { v.a }"), Judgement::Confirmed);
    assert_eq!(judged("(struct s) { v.b }"), Judgement::Refuted);
    assert_eq!(judged("(struct s) { *&v.b + !memchr(&v.b, 0, 4) }"), Judgement::Undecided);
}

#[test]
fn unset_values_are_not_refuted_by_what_lies_next_to_them() {
    let garbage = ("core.UndefinedBinaryOperatorResult", "The left operand of '+' is a garbage value");
    for text in [
        "struct s { int a : 4, b : 4; }; static int add(struct s *s) {\n return s->b + 1; //!\n } int main(void) { struct s s; s.a = 1; return add(&s); }",
        "static int get(int c) { if (c > 1) return 1; } int f(int c) {\n return get(c) + 1; //!\n }",
        "void keep(int *); void f(void) { int *a = malloc(8);\n int item = a[0]; //!\n keep(&item); }",
    ] {
        assert_ne!(triaged_as(garbage, text, &[], &lazily()).verdict, Judgement::Refuted, "{text}");
    }
    let unread = "#include <stdio.h>\n int f(FILE *in) { int n; fread(&n, 4, 1, in);\n return n + 1; //!\n }";
    assert_eq!(triaged_as(garbage, unread, &[], &lazily()).verdict, Judgement::Likely);
}

#[test]
fn code_that_may_write_a_value_does_not_unset_it() {
    let garbage = ("core.UndefinedBinaryOperatorResult", "The left operand of '+' is a garbage value");
    let judged = |failure: &str| {
        let text = format!(
            "void note(void *); static int find(double *out) {{ if (rand()) return {failure}; *out = 1.5; return 1; }}
            static double use(double *it) {{ note(it);\n return *it + 1; //!\n }}
            int main(void) {{ double all[4]; note(all); int i = rand() % 4; if (find(&all[i])) use(&all[i]); }}"
        );
        triaged_as(garbage, &text, &[], &lazily()).verdict
    };
    assert_eq!(judged("0"), Judgement::Refuted);
    assert_ne!(judged("2"), Judgement::Refuted);
}

#[test]
fn what_lies_behind_a_librarys_result_is_not_free_for_a_trace() {
    let text = format!(
        "#include <unistd.h>\n {GET} int main(int n, char **all) {{
            for (int c; (c = getopt(n, all, \"o:v\")) != -1;) if (c == 'o') get((int *) optarg); }}"
    );
    assert_ne!(verdict(Kind::NullDereference, &text), Judgement::Likely);
}

#[test]
fn a_store_is_not_dead_for_a_part_that_is_replaced_or_a_read_that_is_not_modelled() {
    let judged = |rest| {
        let text = format!(
            "struct p {{ int x; }}; struct s {{ struct p at, size; }}; int f(struct s o, struct p k) {{ struct s v;\n v = o; //!\n {rest} }}"
        );
        triaged_as(("deadcode.DeadStores", "Value stored to 'v' is never read"), &text, &[], &lazily())
            .verdict
    };
    assert_eq!(judged("v.at = k; return v.size.x;"), Judgement::Refuted);
    assert_eq!(judged("return __builtin_clrsb(v.at.x);"), Judgement::Undecided);
}

#[test]
fn a_write_is_seen_through_another_type_and_in_the_librarys_memory() {
    for main in [
        "struct s { int n; }; static void clear(struct s *s) { s->n = 0; } static int first(unsigned char *b) { return *b; }
            int main(void) { struct s s = { 1 }; clear(&s); return get(first((void *) &s) ? &x : 0); }",
        "#include <errno.h>\n int main(int n, char **all) { int *e = &errno; *e = 0; strtol(all[0], 0, 10); return get(*e ? 0 : &x); }",
        "#include <stdio.h>\n int main(void) { long n = 1; printf(\"%jn\", &n); return get(n ? &x : 0); }",
        "int main(int n, char **all) { unsigned long m = strtoul(all[0], 0, 0); return get((long) (m - 1) > (long) m ? 0 : &x); }",
    ] {
        assert_ne!(verdict(Kind::NullDereference, &format!("static int x; {GET}{main}")), Judgement::Refuted, "{main}");
    }
}

#[test]
fn a_report_at_the_operator_of_an_assignment_is_about_its_target() {
    for assignment in ["p->a\n = n; //!", "p->a\n += n; //!", "*p\n = (struct s) { n }; //!"] {
        let text =
            format!("struct s {{ int a, b; }}; int n; int main(void) {{ struct s *p = 0; {assignment}\n }}");
        assert_eq!(verdict(Kind::NullDereference, &text), Judgement::Likely, "{assignment}");
    }
}

#[test]
fn an_array_that_input_may_leave_empty_has_a_trace() {
    let text = "#include <stdio.h>\n static int first(int *a) {\n return a[0] + 1; //!\n }
        int main(void) { int n = rand() % 9, *a = malloc(40); for (int i = 0; i < n; i++) scanf(\"%d\", &a[i]); return first(a); }";
    let garbage = ("core.UndefinedBinaryOperatorResult", "The left operand of '+' is a garbage value");
    assert_eq!(triaged_as(garbage, text, &[], &lazily()).verdict, Judgement::Likely);
}
