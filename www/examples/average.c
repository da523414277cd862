// What if nobody passes?
int nondet_int(void); // any value

int average_pass(void) {
    int sum = 0, passes = 0;
    for (int i = 0; i < 3; i++) {
        int mark = nondet_int();
        if (mark >= 50 && mark <= 100) {
            sum += mark;
            passes++;
        }
    }
    return sum / passes;
}
