# Finds the built-in fonts and their licences, and embeds the fonts.

set(ANIM_FONT_DIR "" CACHE PATH "A folder to look in first for the built-in fonts")
set(ANIM_FONT_ROOT "" CACHE PATH "The folder that stands for / when the built-in fonts are looked for")
mark_as_advanced(ANIM_FONT_ROOT)

# Linux systems keep each package's fonts in a folder of its own, and Homebrew puts all of them in Library/Fonts.
set(anim_font_trees /usr/share/fonts /usr/local/share/fonts "$ENV{HOME}/Library/Fonts" /Library/Fonts
                    "$ENV{HOME}/.local/share/fonts" /opt/homebrew/share/fonts /home/linuxbrew/.linuxbrew/share/fonts)
list(TRANSFORM anim_font_trees PREPEND "${ANIM_FONT_ROOT}")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  list(APPEND anim_font_trees "${prefix}/share/fonts" "${prefix}/fonts")
endforeach()
list(PREPEND anim_font_trees ${ANIM_FONT_DIR})

# Sets `result` to the file in the first tree that has one of the names, up to three folders down; or to "".
function(anim_find_font result)
  set(${result} "" PARENT_SCOPE)
  foreach(tree IN LISTS anim_font_trees)
    foreach(name IN LISTS ARGN)
      foreach(folder IN ITEMS "" truetype/dejavu/ */ */*/ */*/*/)
        file(GLOB found LIST_DIRECTORIES false "${tree}/${folder}${name}")
        foreach(file IN LISTS found)
          if(EXISTS "${file}")
            set(${result} "${file}" PARENT_SCOPE)
            return()
          endif()
        endforeach()
      endforeach()
    endforeach()
  endforeach()
endfunction()

function(anim_font_missing name packages)
  list(JOIN anim_font_trees "\n   " trees)
  message(FATAL_ERROR "${name} is built into animc, but was not found. Install it:\n${packages}\n"
                      "Or name a folder that holds it, with -DANIM_FONT_DIR=FOLDER. These were searched:\n   ${trees}")
endfunction()

# Embeds the file `name`, and sets `symbol`_file to its path.
function(anim_embed_dejavu symbol name)
  anim_find_font(file ${name})
  if(NOT file)
    anim_font_missing("The font ${name}" "   Debian, Ubuntu: apt install fonts-dejavu-core
   Fedora: dnf install dejavu-sans-fonts dejavu-sans-mono-fonts
   Arch: pacman -S ttf-dejavu
   Homebrew: brew install --cask font-dejavu")
  endif()
  anim_embed(anim_objects ${symbol} "${file}")
  set(${symbol}_file "${file}" PARENT_SCOPE)
endfunction()

anim_embed_dejavu(font_sans DejaVuSans.ttf)
anim_embed_dejavu(font_sans_bold DejaVuSans-Bold.ttf)
anim_embed_dejavu(font_mono DejaVuSansMono.ttf)
anim_embed_dejavu(font_mono_bold DejaVuSansMono-Bold.ttf)

# Inter 3 has a slant axis. Inter 4 has one for optical size instead, and its italic is a second file.
anim_find_font(font_inter_file Inter.var.ttf InterVariable.ttf)
if(NOT font_inter_file)
  anim_font_missing("The variable font Inter (InterVariable.ttf or Inter.var.ttf)"
                    "   Debian, Ubuntu: apt install fonts-inter-variable
   Fedora: dnf install rsms-inter-vf-fonts
   Arch: pacman -S inter-font
   Homebrew: brew install --cask font-inter")
endif()
anim_embed(anim_objects font_inter "${font_inter_file}")
get_filename_component(anim_inter_folder "${font_inter_file}" DIRECTORY)
get_filename_component(anim_inter_name "${font_inter_file}" NAME)
string(REGEX REPLACE "^Inter(Variable)?" "\\0-Italic" anim_inter_name "${anim_inter_name}")
if(EXISTS "${anim_inter_folder}/${anim_inter_name}")
  anim_embed(anim_objects font_inter_italic "${anim_inter_folder}/${anim_inter_name}")
  set_source_files_properties(src/text/font_data.c PROPERTIES COMPILE_DEFINITIONS ANIM_INTER_HAS_ITALIC_FILE)
endif()

# Sets the cache entry `result` to the licence that lies beside `font`, or that one of the packages installed.
function(anim_find_font_license result font description)
  get_filename_component(folder "${font}" DIRECTORY)
  set(folders "${folder}" "${folder}/..")
  foreach(package IN LISTS ARGN)
    file(GLOB found "${ANIM_FONT_ROOT}/usr/share/doc/${package}" "${ANIM_FONT_ROOT}/usr/share/licenses/${package}"
         "${ANIM_FONT_ROOT}/opt/homebrew/Caskroom/${package}/*" "${ANIM_FONT_ROOT}/opt/homebrew/Caskroom/${package}/*/*"
         "${ANIM_FONT_ROOT}/usr/local/Caskroom/${package}/*" "${ANIM_FONT_ROOT}/usr/local/Caskroom/${package}/*/*")
    list(APPEND folders ${found})
  endforeach()
  find_file(${result} NAMES copyright LICENSE LICENSE.txt OFL.txt PATHS ${folders}
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "${description}")
endfunction()

anim_find_font_license(ANIM_FONT_LICENSE "${font_sans_file}" "The licence of the DejaVu fonts"
                       fonts-dejavu-core dejavu-sans-fonts ttf-dejavu font-dejavu)
anim_find_font_license(ANIM_INTER_LICENSE "${font_inter_file}" "The licence of the font Inter"
                       fonts-inter-variable rsms-inter-vf-fonts rsms-inter-fonts inter-font font-inter)
