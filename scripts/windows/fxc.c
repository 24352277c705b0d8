// fxc FILE: compiles the function `main` of an HLSL file as wgpu does, and prints the compiler's errors.
#include <d3dcompiler.h>
#include <stdio.h>
#include <string.h>

static char source[1 << 24];

int main(int count, char **arguments) {
    pD3DCompile compile = (pD3DCompile)GetProcAddress(LoadLibraryA("d3dcompiler_47.dll"), "D3DCompile");
    FILE *file = compile && count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        puts("error: the compiler or the file did not open");
        return 2;
    }
    size_t length = fread(source, 1, sizeof source - 1, file);
    const char *profile = strstr(source, "[numthreads(") ? "cs_5_1" : "ps_5_1";
    ID3DBlob *code, *log = NULL;
    HRESULT result = compile(source, length, "", NULL, NULL, "main", profile, D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &log);
    if (FAILED(result)) {
        puts(log ? log->lpVtbl->GetBufferPointer(log) : "error: no cause given");
    }
    puts(FAILED(result) ? "rejected" : "compiled");
    return FAILED(result);
}
