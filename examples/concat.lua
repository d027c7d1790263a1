-- Joins thousands of small arrays from LuaJIT, with no binding: the FFI reads the installed header.
--
--     luajit concat.lua /usr/local/include/tenon.h /usr/local/lib/libtenon.so
local ffi = require("ffi")

-- The FFI has no preprocessor, so the header's few directives and macros are taken out.
local function declarations(path)
    local file = assert(io.open(path))
    local text = file:read("*a"):gsub("\\\n", "")
    file:close()
    text = text:gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")
    return (text:gsub("TN_API", ""):gsub("TN_CHECKED", ""):gsub("INT32_MIN", "-2147483647 - 1"))
end

ffi.cdef(declarations(arg[1] or "/usr/local/include/tenon.h"))
local tn = ffi.load(arg[2] or "tenon")

local function check(succeeded)
    if not succeeded then error(ffi.string(tn.tn_error_message()), 2) end
end

-- Array i has from 1 to 25 rows of 8 elements, all equal to i.
local function run(count)
    local scope, arrays = tn.tn_scope_new(), ffi.new("tn_array *[?]", count)
    local rows, expected = 0, 0
    for i = 0, count - 1 do
        local height = math.random(25)
        local shape = ffi.new("int64_t[2]", height, 8)
        local fill = tn.tn_defer(scope, tn.tn_scalar(i))
        arrays[i] = tn.tn_defer(scope, tn.tn_full(2, shape, fill, tn.TN_FLOAT32, tn.tn_cpu()))
        rows, expected = rows + height, expected + height * 8 * i
    end

    local joined = tn.tn_defer(scope, tn.tn_concat(count, arrays, 0))
    check(joined ~= nil)
    local values, total = ffi.cast("const float *", tn.tn_data(joined)), 0
    assert(tn.tn_shape(joined)[0] == rows)
    for i = 0, rows * 8 - 1 do
        assert(i == 0 or values[i - 1] <= values[i])
        total = total + values[i]
    end
    assert(total == expected)

    local calls, start = math.ceil(100000 / count), os.clock()
    for _ = 1, calls do tn.tn_release(tn.tn_concat(count, arrays, 0)) end
    print(("%6d arrays: %9.2f us of processor time"):format(count, (os.clock() - start) / calls * 1e6))
    tn.tn_scope_release(scope)
end

math.randomseed(1)
for power = 1, 13 do run(2 ^ power) end
