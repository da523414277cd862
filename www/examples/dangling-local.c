// `best` may outlive what it points to.
int at_least_ten(int offer) {
    int *best = &offer;
    if (offer < 10) {
        int floor = 10;
        best = &floor;
    }
    return *best;
}
