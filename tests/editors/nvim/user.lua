-- What a user sees and picks, for the scripts beside this one.
local function wait_for(what, condition)
  assert(vim.wait(90000, condition, 10), "there was no " .. what)
  return condition()
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

--- The window of a side whose name ends with `title`.
local function side(title)
  return vim.iter(vim.api.nvim_list_wins()):find(function(window)
    return vim.endswith(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window)), title)
  end)
end

local function shown(title, word)
  return wait_for(title .. " with " .. word, function()
    local text = side(title) and text_of(vim.api.nvim_win_get_buf(side(title)))
    return text and text:find(word, 1, true) and text
  end)
end

local function wait_until_closed()
  wait_for("closing", function()
    return #vim.api.nvim_list_wins() == 1
  end)
end

--- `picks` has the starts of the labels to choose next, and `shown` gets the labels of each menu.
local menus = { picks = {}, shown = {} }
vim.ui.select = function(items, options, done)
  local labels, wanted = vim.tbl_map(options.format_item, items), table.remove(menus.picks, 1)
  table.insert(menus.shown, labels)
  for index, label in ipairs(labels) do
    if vim.startswith(label, wanted) then
      return done(items[index])
    end
  end
end

return { wait_for = wait_for, text_of = text_of, side = side, shown = shown, closed = wait_until_closed, menus = menus }
