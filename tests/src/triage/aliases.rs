//! Types decide what may alias only where nothing else can, and never hide a write or a `free` that a run makes.

use pathfold::{Judgement, Kind};

use super::{own_results, verdict};

fn assert_none_refuted(kind: Kind, sink: &str, programs: &[&str]) {
    for program in programs {
        let text = format!(
            "#include <stdarg.h>\n#include <stdint.h>\nstruct s {{ int n, d; }}; {sink} //!\n{program}"
        );
        assert_ne!(verdict(kind, &text), Judgement::Refuted, "{program}");
    }
}

#[test]
fn members_of_unknown_structures_are_told_apart_by_name() {
    let text = "struct a { int *p; }; struct b { long n; int *q; };
        static void clear(struct b *b) { for (long i = 0; i < b->n; i++) b->q = 0; }
        int f(struct a *a, struct b *b) { if (!a->p) return 0; clear(b);\n return *a->p; //!\n }";
    assert_eq!(verdict(Kind::NullDereference, text), Judgement::Refuted);
    assert_ne!(
        verdict(Kind::NullDereference, &text.replace("b->q = 0", "((struct a *)b)->p = 0")),
        Judgement::Refuted
    );
}

#[test]
fn a_number_is_seen_to_change_under_any_type() {
    let sink = "static int dv(int d) { return 100 / d; }";
    assert_none_refuted(Kind::DivisionByZero, sink, &[
        "static void clear(struct s *s, size_t n) { memset(&s->n, 0, n); } int main(void) { struct s s = { 1, 1 }; clear(&s, 8); return dv(s.d); }",
        "static void swap(void *a, void *b, size_t n) { char *x = a, *y = b; while (n--) { char t = *x; *x++ = *y; *y++ = t; } }
         int main(void) { int u = 1, v, *a = &u, *b = &v; swap(&a, &b, 8); v = 1; *a = 0; return dv(v); }",
        "static _Alignas(16) char pool[64]; static void *get(void) { return pool + 16; } static void reset(void) { memset(pool, 0, 64); }
         int main(void) { struct s *a = get(); a->d = 1; reset(); return dv(a->d); }",
        "struct t { int kind, size; }; union u { struct s s; struct t t; }; static void clear(struct t *t) { t->size = 0; }
         int main(void) { union u u; u.s.d = 1; clear(&u.t); return dv(u.s.d); }",
        "static char bytes[8] = { 1, 1, 1, 1, 1 }; static int parse(void) { struct s s; memcpy(&s, bytes, 8); return s.d; }
         int main(void) { bytes[4] = 0; return dv(parse()); }",
        "static int two[2] = { 1, 1 }; static int f(void) { struct s s = *(struct s *)two; return s.d; } int main(void) { two[1] = 0; return dv(f()); }",
        "extern int *current; int g; int main(void) { g = 1; *current = 0; return dv(g); }",
        "static int d = 1; static uintptr_t where[] = { (uintptr_t)&d }; int main(void) { *(int *)where[0] = 0; return dv(d); }",
        "union v { void *p; uint64_t bits; }; static void copy(union v *a, union v *b) { a->bits = b->bits; }
         int main(void) { int u; union v a = { 0 }, b = { &u }; copy(&a, &b); u = 1; *(int *)a.p = 0; return dv(u); }",
    ]);
}

#[test]
fn a_pointer_is_seen_to_become_null_wherever_it_is_handed() {
    let sink = "static int use(int *p) { return *p; }";
    assert_none_refuted(Kind::NullDereference, sink, &[
        "static void clear(int n, ...) { va_list all; va_start(all, n); *va_arg(all, int **) = 0; va_end(all); }
         int main(void) { int v, *p = &v; clear(1, &p); return use(p); }",
        "union u { int *p; long n; }; static void clear(union u *u) { u->n = 0; } int main(void) { int v; union u u = { &v }; clear(&u); return use(u.p); }",
        "extern void (*hook)(int **); int main(void) { int v, *p = &v; hook(&p); return use(p); }",
        "struct n { struct n *next; int *name; }; extern struct n *all; int main(void) { for (struct n *n = all->next; n; n = n->next) use(n->name); }",
        "struct ops { int (*f)(int *); }; void fill(struct ops *o) { int v = 0; use(&v); o->f = use; }",
    ]);
}

#[test]
fn a_block_is_seen_to_be_freed_under_any_type() {
    let sink = "static int get(struct s *s) { return s->d; }";
    assert_none_refuted(Kind::UseAfterFree, sink, &[
        "struct head { size_t size; }; static void *make(size_t n) { struct head *h = calloc(1, 8 + n); return h + 1; }
         static void drop(void *p) { free((struct head *)p - 1); } int main(void) { struct s *s = make(8); drop(s); return get(s); }",
        "struct v { void *data; }; static void *at(struct v *v, int i) { return (char *)v->data + 8 * i; } static void grow(struct v *v) { v->data = realloc(v->data, 64); }
         int main(void) { struct v v = { calloc(2, 8) }; struct s *s = at(&v, 1); grow(&v); return get(s); }",
    ]);
}

#[test]
fn an_address_that_is_computed_from_null_is_no_crash() {
    let text = "#define BASE(b) (sizeof(long) < sizeof(void *) ? (b) : (char *) 0)
        #define ALIGNED(b, p) (BASE(b) + (((p) - BASE(b) + 7) & ~7))
        static char room[64]; static void take(void) { char *p = ALIGNED(room, room + 1); *p = 1; }
        static int get(int *p) {\n return *p; //!\n } int main(void) { take(); return get(0); }";
    assert_eq!(verdict(Kind::NullDereference, text), Judgement::Likely);
    assert!(
        own_results(text)
            .iter()
            .all(|it| it.alarm.message.starts_with("`*p` may") && it.alarm.place.line > 6)
    );
}

#[test]
fn unions_within_unions_take_no_time() {
    let nested: String = (1..40).map(|it| format!("union u{it} {{ union u{} a, b; }};", it - 1)).collect();
    let text = format!(
        "union u0 {{ int *p, *q; }}; {nested} int f(union u39 *u, union u39 *v) {{ int *p = 0; *u = *v;\n return *p; //!\n }}"
    );
    assert_eq!(verdict(Kind::NullDereference, &text), Judgement::Likely);
}
