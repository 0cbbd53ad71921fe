import type { ExecutionSupport } from './executionSupport';

/** What the catalog's servers for languages without an adapter evaluate when they load a project. */
const BUILD_SCRIPTS = [
  /\.gradle(\.kts)?$|\/gradle\.properties$|\/gradlew(\.bat)?$|\/gradle\/wrapper\/|\/buildsrc\//,
  /\/pom\.xml$|\/\.mvn\/|\/mvnw(\.cmd)?$|\/\.factorypath$/,
  /\.sbt$|\/build\.(sc|mill)$|\/\.bsp\//,
  /\.csproj$|\/directory\.build\.(props|targets)$/,
  /\/package(@swift-[\d.]+)?\.swift$|\/buildserver\.json$/,
  /\/gemfile$|\.gemspec$|\/\.rubocop\.yml$|\/\.ruby-lsp\//,
  /\/\.luarc\.jsonc?$|\/build\.zig$|\/hie\.yaml$|\/setup\.l?hs$|\/mix\.exs$|\/\.formatter\.exs$/,
  /\/project\.clj$|\/\.lsp\/config\.edn$|\/\.rprofile$|\/\.lintr$/,
];

export const otherExecution: ExecutionSupport = {
  getExecutionSettings: ({ normalizedPath, text }) =>
    BUILD_SCRIPTS.some((pattern) => pattern.test(normalizedPath)) ? { 'a build script': text } : {},
};
