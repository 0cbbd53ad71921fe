import { type ServerProfile, type ServerSupport, mapFileTypes } from '../serverDefinition';
import { getHeaderSettings } from './headerSettings';
import { getDiagnosticsWithInactiveRanges } from './inactiveRanges';

const clangdProfile: ServerProfile = {
  programPattern: /\bclangd\b/i,
  lineTerminators: 'lineFeed',
  // Without this flag, clangd reads headers from disk and ignores their overlays.
  args: ['--use-dirty-headers'],
  headerPattern: /\.(h|hh|hpp|hxx|inc)$/i,
  projectFiles: ['compile_commands.json', 'compile_flags.txt', '.clangd'],
  includesAnyFile: true,
  exclusion: { parseSettings: (text) => (/\bSuppress\b[^]*\*/.test(text) ? () => true : undefined) },
  createHooks: () => ({ getDiagnostics: getDiagnosticsWithInactiveRanges }),
  getSettingsForFile: getHeaderSettings,
};

export const cServers: ServerSupport = {
  definitions: [
    {
      name: 'clangd',
      language: 'C and C++',
      fields: {
        command: 'clangd',
        extensionToLanguage: mapFileTypes({
          c: '.c .h',
          cpp: '.cc .cpp .cxx .hh .hpp .hxx .C .H',
          'objective-cpp': '.mm',
        }),
      },
      toolchain: 'c',
      install: { page: 'https://clangd.llvm.org/installation' },
      profile: clangdProfile,
    },
  ],
};
