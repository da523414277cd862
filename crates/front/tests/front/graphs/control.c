int choose(int a, int b) {
    if (a < b && !(a == 0 || b == 0))
        return a;
    else
        return a ? b : 2 * 3;
    b++;
}

void loops(int n) {
    for (int i = 0; i < n; i++)
        if (i == 3)
            continue;
    while (1)
        do break; while (0);
}

int main(void) {
    switch (1 / 0) {
    case 1:
    case 2 ... 4:
        break;
    }
}
