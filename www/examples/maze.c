// The witness is the way to the X.
#include <assert.h>
#include <stdio.h>

char maze[5][7] = {
    "######",
    "# #X #",
    "# ## #",
    "#    #",
    "######",
};

int main(void) {
    int row = 1, column = 1;
    while (maze[row][column] == ' ') {
        maze[row][column] = '.';
        switch (getchar()) {
        case 'u': row--; break;
        case 'd': row++; break;
        case 'l': column--; break;
        case 'r': column++; break;
        default: return 0;
        }
    }
    assert(maze[row][column] != 'X');
}
