// One path for each key in the table,
// and one for each gap between keys.
// One of them reads too far.
int primes[7] = {2, 3, 5, 7, 11, 13, 17};

int find(int key) {
    int low = 0, high = 7;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (primes[middle] == key)
            return middle;
        if (primes[middle] < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}
