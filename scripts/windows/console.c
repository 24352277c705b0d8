// console COMMAND: runs the command in a new console, and presses Ctrl+C there once the file `interrupt` exists.
#include <windows.h>

static BOOL WINAPI ignore_ctrl_c(DWORD event) { return event == CTRL_C_EVENT; }

int main(int count, char **arguments) {
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    FreeConsole();
    if (count != 2 || !AllocConsole() || !SetConsoleCtrlHandler(NULL, FALSE) || !SetConsoleCtrlHandler(ignore_ctrl_c, TRUE) ||
        !CreateProcessA(NULL, arguments[1], NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        return 99;
    }
    while (WaitForSingleObject(child.hProcess, 50) == WAIT_TIMEOUT) {
        if (DeleteFileA("interrupt")) {
            GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
        }
    }
    DWORD status;
    GetExitCodeProcess(child.hProcess, &status);
    return status;
}
