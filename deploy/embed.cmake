# weir_embed(LIBRARY NAME FOLDER FILE...) puts text files into the library, so that its program needs
# no folder at run time. It defines
#
#     const char *const NAME[][3];
#
# with a row for each file: its path below the folder, its text, and its digest in quotes, for an
# ETag. A row of NULLs ends it.
function(weir_embed library name folder)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE files)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFOLDER=${folder} "-DPATHS=${ARGN}" -P ${script}
    DEPENDS ${script} ${files}
    VERBATIM
  )
  target_sources(${library} PRIVATE ${name}.c)
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()

# Arrays, since ISO C promises only 4,095 bytes for a string literal.
foreach(path IN LISTS PATHS)
  string(MAKE_C_IDENTIFIER ${path} array)
  file(READ ${FOLDER}/${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  file(MD5 ${FOLDER}/${path} digest)
  string(APPEND rows "    {\"${path}\", (const char *)${array}, \"\\\"${digest}\\\"\"},\n")
endforeach()
file(WRITE ${NAME}.c "${arrays}\nconst char *const ${NAME}[][3] = {\n${rows}    {0},\n};\n")
