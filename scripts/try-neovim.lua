-- Sets Neovim up with the lines in docs/editors.md, and uses the server through it. With halfshade on the PATH:
--     nvim --clean --headless -l scripts/try-neovim.lua

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(load(manual:match("```lua\n(.-)```")))()

local function expect(what, holds)
  assert(vim.wait(20000, holds, 20), "no " .. what)
  io.stdout:write(what, ": ok\n")
end

local function line(number)
  return vim.fn.getline(number)
end

for extension, lines in pairs({
  glsl = { "void mainImage(out vec4 color, vec2 pixel) {", "  float fog = sin(iTime)", "  /*雾😀*/ color = vec4(fog);", "}" },
  wgsl = { "fn mainImage(pixel: vec2f) -> vec4f {", "  let fog = sin(iTime)", "  /*雾😀*/ return vec4f(fog);", "}" },
}) do
  vim.cmd.edit({ vim.fn.tempname() .. "." .. extension, bang = true })
  vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
  expect(extension .. " error", function()
    local errors = vim.diagnostic.get(0)
    return #errors == 1 and errors[1].lnum == 1 and errors[1].message:find("`;` is missing") ~= nil
  end)

  vim.fn.cursor(2, 3)
  vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })
  expect(extension .. " quick fix", function()
    return line(2):sub(-1) == ";" and #vim.diagnostic.get(0) == 0
  end)

  vim.fn.search("iTime")
  local position = vim.lsp.util.make_position_params(0, "utf-16")
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/completion", position, 20000))
  expect(extension .. " completion", function()
    return vim.iter(vim.lsp.completion._lsp_to_complete_items(reply.result, "iTimeD")):any(function(item)
      return item.word == "iTimeDelta"
    end)
  end)

  vim.lsp.buf.hover()
  expect(extension .. " hover", function()
    local window = vim.b.lsp_floating_preview
    local shown = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true) or {}
    return table.concat(shown):find("Seconds since the start") ~= nil
  end)

  vim.fn.search("fog")
  vim.lsp.buf.rename("mist")
  expect(extension .. " rename", function()
    return line(2):find(" mist =") ~= nil and line(3):find("(mist);", 1, true) ~= nil
  end)
end
