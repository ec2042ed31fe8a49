/** Each framework or database by its id, with the lower-case names of the dependencies that show it. */
type Signs = Record<string, RegExp>;

const FRONTEND: Signs = {
  react: /^react(-dom)?$/,
  vue: /^vue$/,
  svelte: /^svelte$/,
  angular: /^(@angular\/core|angular)$/,
  "next-js": /^next$/,
  nuxt: /^nuxt3?$/,
  remix: /^(remix|@remix-run\/(react|node|dev))$/,
  sveltekit: /^@sveltejs\/kit$/,
  solid: /^solid-js$/,
  qwik: /^(@builder\.io\/qwik|@qwik\.dev\/core)$/,
  astro: /^astro$/,
};

const BACKEND: Signs = {
  express: /^express$/,
  fastify: /^fastify$/,
  "nest-js": /^@nestjs\/core$/,
  koa: /^koa$/,
  django: /^django$/,
  fastapi: /^fastapi$/,
  flask: /^flask$/,
  rails: /^(rails|railties)$/,
  sinatra: /^sinatra$/,
  spring: /^org\.springframework(\.|$)/,
  "go-gin": /^github\.com\/gin-gonic\/gin$/,
  phoenix: /^phoenix$/,
};

const POSTGRES =
  /^(pg|pg-promise|postgres|postgresql|postgrex|psycopg2?(-binary)?|asyncpg|pg8000|@neondatabase\/serverless|@vercel\/postgres|github\.com\/(lib\/pq|jackc\/pgx)|gorm\.io\/driver\/postgres)$/;

const DATABASE: Signs = {
  postgres: POSTGRES,
  postgresql: POSTGRES,
  mysql:
    /^(mysql2?|mariadb|pymysql|mysqlclient|aiomysql|myxql|mysql-connector-\w+|github\.com\/go-sql-driver\/mysql|gorm\.io\/driver\/mysql)$/,
  sqlite:
    /^((better-)?sqlite3|sqlite|aiosqlite|sqlite-jdbc|@libsql\/client|github\.com\/mattn\/go-sqlite3|modernc\.org\/sqlite|gorm\.io\/driver\/sqlite)$/,
  mongodb:
    /^(mongo|mongodb|mongoose|mongoid|pymongo|motor|mongoengine|go\.mongodb\.org\/mongo-driver|org\.mongodb|spring-boot-starter-data-mongodb)$/,
  redis:
    /^(redis|ioredis|aioredis|jedis|lettuce-core|github\.com\/(redis\/go-redis|go-redis\/redis)|spring-boot-starter-data-redis)$/,
  mssql: /^(mssql|tedious|pymssql|mssql-jdbc)$/,
  prisma: /^(prisma|@prisma\/client)$/,
  drizzle: /^drizzle-orm$/,
  typeorm: /^typeorm$/,
  sequelize: /^sequelize$/,
  knex: /^knex$/,
  kysely: /^kysely$/,
  sqlalchemy: /^((flask-)?sqlalchemy|sqlmodel)$/,
  peewee: /^peewee$/,
  activerecord: /^activerecord$/,
  sequel: /^sequel$/,
  gorm: /^gorm\.io\/gorm$/,
  hibernate: /^(hibernate-core|spring-boot-starter-data-jpa)$/,
  ecto: /^ecto(_sql)?$/,
};

export const STACK_GROUPS = {
  "stack.hasFrontend": FRONTEND,
  "stack.hasBackend": BACKEND,
  "stack.hasDatabase": DATABASE,
};

export const STACK_SIGNS: Signs = { ...FRONTEND, ...BACKEND, ...DATABASE };

/** Languages by their files' endings. */
export const LANGUAGES: Record<string, RegExp> = {
  javascript: /\.([cm]?js|jsx|vue|svelte)$/,
  typescript: /\.([cm]?ts|tsx)$/,
  python: /\.py$/,
  ruby: /\.rb$/,
  go: /\.go$/,
  java: /\.java$/,
  kotlin: /\.kt$/,
  scala: /\.scala$/,
  rust: /\.rs$/,
  php: /\.php$/,
  csharp: /\.cs$/,
  swift: /\.swift$/,
  elixir: /\.exs?$/,
  dart: /\.dart$/,
  c: /\.c$/,
  cpp: /\.(cc|cpp|cxx)$/,
};
