//! What the search back from the sink knows of numbers, arrays and tables.

use pathfold::{Judgement, Kind};

use super::backward::{GET, assert_tells_apart};
use super::verdict;

fn tells_apart(text: &str, sound: &str, faulty: &str) {
    assert_tells_apart(
        Kind::NullDereference,
        &format!("#include <stdio.h>\nstatic int x; {GET}{text}"),
        sound,
        faulty,
    );
}

#[test]
fn a_buffer_without_room_is_grown_before_it_is_used() {
    let text = "static struct { int *p; size_t length, room; } b;
        static void add(const char *s) { size_t n = strlen(s);
            if (b.length + n + ? > b.room) { b.room = 2 * (b.length + n + 1); b.p = &x; }
            get(b.p); b.length += n; }
        int main(void) { char line[80]; while (fgets(line, 80, stdin)) add(line); }";
    tells_apart(text, "1", "0");
}

#[test]
fn a_counter_that_starts_at_one_stays_positive() {
    let text = "static int count(void) { int n = ?; while (getchar() == ',') n++; return n; }
        int main(void) { int n = count(), *p = 0; for (int i = 0; i < n; i++) p = &x; return get(p); }";
    tells_apart(text, "1", "0");
}

#[test]
fn a_loop_fills_an_array_up_to_its_bound() {
    let text = "int main(void) { int n = getchar(), **all = calloc(256, sizeof *all);
        for (int i = 0; i < n; i++) all[i] = &x;
        for (int i = 0; i ? n; i++) get(all[i]); }";
    tells_apart(text, "<", "<=");
}

#[test]
fn the_members_of_one_element_stay_together() {
    let text = "static struct slot { int used, *p; } slots[32];
        static void drop(int i) { slots[i].p = 0; ? }
        int main(void) { for (int c; (c = getchar()) != EOF;) { int i = getchar() & 31;
            if (c == 'a') { slots[i].p = &x; slots[i].used = 1; } else if (c == 'd') drop(i);
            else for (i = 0; i < 32; i++) if (slots[i].used) get(slots[i].p); } }";
    tells_apart(text, "slots[i].used = 0;", "");
}

#[test]
fn a_table_is_read_row_by_row() {
    let table = "static struct row { int kind, *p; } rows[] = { { 1, &x }, { 2, 0 }, { 1, ? }, { 0, 0 } };";
    for walk in [
        "for (int i = 0; rows[i].kind; i++) if (rows[i].kind == 1 && rand()) get(rows[i].p);",
        "for (struct row *it = rows; it->kind; it++) if (it->kind == 1 && rand()) get(it->p);",
    ] {
        tells_apart(&format!("{table} int main(void) {{ while (rand()) {walk} }}"), "&x", "0");
    }
    let apart = "int main(void) { if (rows[rand() % 4].kind == 1) get(rows[rand() % 4].p); }";
    let text = format!("static int x; {GET} {} {apart}", table.replace('?', "&x"));
    assert_ne!(verdict(Kind::NullDereference, &text), Judgement::Refuted);
}

#[test]
fn an_argument_below_the_count_is_there() {
    let text = "int main(int n, char **all) { char *name = \"\";
        for (int i = 1; i < n; i++) if (all[i][0] == '-' && i + ? < n) name = all[++i];
        return get((int *) name); }";
    tells_apart(text, "1", "0");
}
