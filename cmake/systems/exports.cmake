# A script that lists the tn_ functions of the static LIBRARY, in OUTPUT, as the exports of a DLL.
execute_process(COMMAND ${NM} --extern-only --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T tn_[a-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE "^ T " "")
list(SORT names)
list(JOIN names "\n" names)
file(WRITE ${OUTPUT} "LIBRARY ${DLL}\nEXPORTS\n${names}\n")
