// hold FILE: keeps the file open, as a media player does, until standard input ends.
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    if (count != 2 || CreateFileA(arguments[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE) {
        return 1;
    }
    puts("held");
    fflush(stdout);
    while (getchar() != EOF) {
    }
}
